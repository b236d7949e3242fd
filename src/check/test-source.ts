import { relative, sep } from "node:path";
import type { JsonObject } from "../core/json.ts";
import type { Move } from "./moves.ts";
import { argumentsCode, code } from "./source-text.ts";
import type { Path } from "./visit.ts";

function call(method: string, ...args: unknown[]): string {
  return `.${method}(${argumentsCode(args)})`;
}

function callOf(move: Move): string {
  switch (move.kind) {
    case "act":
      return call("act", move.action, move.params);
    case "agree":
      return call("agree", move.action);
    case "finish":
      return call("finish", move.effect, move.outcome, { nth: move.nth });
    case "fail":
      return call("fail", move.effect, { cause: move.cause, nth: move.nth });
    case "timeOut":
      return call("timeOut", move.timer, { nth: move.nth });
    case "decide":
      return call(move.decision === "approved" ? "approve" : "deny", {
        operator: move.operator,
        note: move.note,
      });
    case "hangUp":
      return call("hangUp", { cause: move.cause });
    case "transfer":
      return call("transfer", move.outcome);
    default:
      return call(move.kind);
  }
}

export function scenarioSource({ placed, input, moves }: Path): string {
  const earlier = moves.find((it) => it.lastCall)?.lastCall;
  const lastCall = earlier && { state: earlier.state, context: earlier.context, live: earlier.live };
  const options = placed || input || lastCall ? `, ${code({ placed, input, lastCall })}` : "";
  return [`scenario(flow${options})`, ...moves.map(callOf)].join("\n  ");
}

/** A vitest test that fails for as long as this call does. It expects `flow`, `scenario` and `test` in scope. */
export function testOf(title: string, path: Path): string {
  return `test(${code(title)}, () => {\n  ${scenarioSource(path).replaceAll("\n", "\n  ")};\n});`;
}

/** Where a test gets its flow: a module, or else a data file or a document, with the registry at `registry`. */
export type FlowSource =
  | { module: string }
  | { file: string; registry?: string | undefined }
  | { document: JsonObject; registry?: string | undefined };

/** How a file in `folder` imports the one at `path`. */
export function specifierOf(path: string, folder: string): string {
  return `./${relative(folder, path).replaceAll(sep, "/")}`.replace(/^\.\/\.\.\//, "../");
}

function flowLines(from: FlowSource): string[] {
  if ("module" in from) return [`import flow from ${code(from.module)};`];
  const start = "const flow = readFlow(";
  const source =
    "file" in from ? `new URL(${code(from.file)}, import.meta.url)` : code(from.document, "", start.length);
  return from.registry
    ? [`import registry from ${code(from.registry)};`, "", `${start}${source}, registry);`]
    : ["", `${start}${source});`];
}

export function testFile(from: FlowSource, tests: readonly string[], fromVitest = ["test"]): string {
  const head = [
    `import { ${"module" in from ? "" : "readFlow, "}scenario } from "ringfence/testing";`,
    `import { ${fromVitest.join(", ")} } from "vitest";`,
    ...flowLines(from),
  ];
  return `${[head.join("\n"), ...tests].join("\n\n")}\n`;
}
