import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { listOf } from "../../core/words.ts";
import { PACKAGE_ROOT } from "../../host/package-files.ts";
import { UsageError } from "../usage-error.ts";
import { completed, dependencyIn, type Manifest, printed, readManifest, SCRIPTS } from "./manifest.ts";
import { npm } from "./npm.ts";
import { installedFrom, isFromRegistry, packInto } from "./own-source.ts";

const CODE = ["flow.ts", "test/flow.test.ts"];
/** A project's own is kept. Beside each is what that one then needs. */
const CONFIGURATION = {
  "tsconfig.json": "It needs strict and allowImportingTsExtensions.",
  ".gitignore": "It should list .env and .data/, which hold keys and callers' data.",
  ".env.example": "The settings are in node_modules/ringfence/docs/settings.md.",
};
const OTHER_LOCKS = { "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun" };
const STEPS = [
  ["start", "", "serve the flow, and print the console's link"],
  ["call", " -- --say four --say yes", "place a simulated phone call"],
  ["check", "", "look for a call that breaks an invariant"],
  ["test", "", "run the flow's tests"],
] as const;

/** A link that leads nowhere counts, as a write would follow it. */
function isTaken(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function openFolder(path: string): string {
  for (const it of [path, join(path, "test")]) {
    if (existsSync(it) && !statSync(it).isDirectory())
      throw new UsageError(`${it} is a file, where init needs a folder. Nothing was changed.`);
  }
  try {
    mkdirSync(path, { recursive: true });
    return realpathSync(path);
  } catch (error) {
    throw new UsageError(`The folder ${path} cannot be made (${Object(error).code}). Name another.`);
  }
}

function copyTemplate(file: string, folder: string): void {
  // npm leaves a .gitignore out of a package.
  const text = readFileSync(join(PACKAGE_ROOT, "template", file.replace(".gitignore", "gitignore")));
  mkdirSync(dirname(join(folder, file)), { recursive: true });
  writeFileSync(join(folder, file), text, { flag: "wx" });
}

function nextSteps({ scripts = {} }: Manifest, first: string[]): string {
  const rows = STEPS.map(([name, args, does]) => {
    const script = /^(start|test)$/.test(name) ? `npm ${name}` : `npm run ${name}`;
    const command = scripts[name] === SCRIPTS[name] ? script + args : `npx ${SCRIPTS[name]}${args.slice(3)}`;
    return { command, does };
  });
  const width = Math.max(...rows.map(({ command }) => command.length));
  const lines = [...first, ...rows.map(({ command, does }) => `${command.padEnd(width)}  # ${does}`)];
  return `\nNext:\n${lines.map((line) => `  ${line}\n`).join("")}`;
}

export function init(path: string, { install }: { install: boolean }): void {
  const folder = openFolder(resolve(path));
  const existing = readManifest(folder);
  if (folder === realpathSync(PACKAGE_ROOT))
    throw new UsageError("This is Ringfence's own folder. Name another, as in: init ../my-agent");
  const taken = CODE.filter((file) => isTaken(join(folder, file)));
  if (taken.length > 0)
    throw new UsageError(
      `${folder} already has ${listOf(taken, "and")}. Nothing was changed. Name another folder, as in: init my-agent`,
    );

  const source =
    dependencyIn(existing?.manifest, "ringfence") ?? installedFrom(PACKAGE_ROOT, folder) ?? packInto(folder);
  const manifest = completed(existing?.manifest ?? {}, folder, source);
  const kept = Object.entries(CONFIGURATION).filter(([file]) => isTaken(join(folder, file)));
  const made = [...CODE, ...Object.keys(CONFIGURATION)].filter((file) => !isTaken(join(folder, file)));
  for (const file of made) copyTemplate(file, folder);
  writeFileSync(join(folder, "package.json"), (existing?.print ?? printed)(manifest));
  console.log(`Made ${listOf(existing ? made : [...made, "package.json"], "and")}.`);
  if (existing) console.log("Added scripts and dependencies to package.json.");
  for (const [file, needs] of kept) console.log(`Kept your ${file}. ${needs}`);

  const other = Object.entries(OTHER_LOCKS).find(([lock]) => existsSync(join(folder, lock)))?.[1];
  const way = relative(".", folder);
  const first = way ? [`cd ${/^[\w./-]+$/.test(way) ? way : JSON.stringify(way)}`] : [];
  const byName = isFromRegistry(source);
  if (byName)
    console.log(
      `Your package.json asks the registry for ringfence, where this project is not published. Put a tarball's path or a git URL in place of "${source}".`,
    );
  if (!install || other || byName) first.push(`${other ?? "npm"} install`);
  else {
    try {
      npm(["install", "--no-audit", "--no-fund"], folder);
    } catch (error) {
      throw new Error(`${messageOf(error)} The project's files are made: run npm install in ${folder}.`);
    }
  }
  console.log(nextSteps(manifest, first));
}
