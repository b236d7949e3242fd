// Turns the vendors' own TypeScript types into the JSON Schemas that the test kit's doubles enforce.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { assetPath, PACKAGE_ROOT } from "../src/host/package-files.ts";

interface Source {
  vendor: string;
  output: string;
  file: string;
  types: string[];
}

const SOURCES: Source[] = [
  {
    vendor: "openai",
    output: "openai-realtime",
    file: "resources/realtime/realtime.d.ts",
    types: ["RealtimeClientEvent", "RealtimeServerEvent"],
  },
  {
    vendor: "openai",
    output: "openai-speech",
    file: "resources/audio/speech.d.ts",
    types: ["SpeechCreateParams"],
  },
  {
    vendor: "telnyx",
    output: "telnyx-commands",
    file: "resources/calls/actions.d.ts",
    types: [
      "ActionAnswerParams",
      "ActionStartStreamingParams",
      "ActionHangupParams",
      "ActionRejectParams",
      "ActionSpeakParams",
    ],
  },
  {
    vendor: "telnyx",
    output: "telnyx-dialling",
    file: "resources/calls/calls.d.ts",
    types: ["CallDialParams", "ActionTransferParams", "ActionStopStreamingParams"],
  },
];

const readJson = (path: string): Record<string, unknown> => JSON.parse(readFileSync(path, "utf8"));

async function generate({ vendor, output, file, types }: Source): Promise<void> {
  const folder = join(PACKAGE_ROOT, "node_modules", vendor);
  const target = assetPath("schemas", `${output}.json`);
  const origin = `${vendor}@${readJson(join(folder, "package.json")).version}: ${types.join(", ")}`;
  if (existsSync(target) && readJson(target).$comment === origin) return;

  // Loading the generator loads a whole compiler, which an up-to-date build has no use for.
  const { createGenerator } = await import("ts-json-schema-generator");
  const generator = createGenerator({ path: join(folder, file), skipTypeCheck: true, jsDoc: "none" });
  const definitions = Object.assign({}, ...types.map((type) => generator.createSchema(type).definitions));

  // A test that starts meanwhile must never read half a file.
  const draft = `${target}.${process.pid}`;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(draft, JSON.stringify({ $comment: origin, definitions }));
  renameSync(draft, target);
  console.log(`Wrote schemas for ${origin}`);
}

for (const source of SOURCES) await generate(source);
