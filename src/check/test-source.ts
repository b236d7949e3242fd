import { isRecord } from "../core/json.ts";
import type { Move } from "./moves.ts";
import type { Path } from "./visit.ts";

/** JSON as someone would type it in a test. */
function code(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(code).join(", ")}]`;
  if (!isRecord(value)) return JSON.stringify(value) ?? "undefined";
  const entries = Object.entries(value)
    .filter(([, it]) => it !== undefined)
    .map(([key, it]) => `${/^[a-z]\w*$/i.test(key) ? key : `[${code(key)}]`}: ${code(it)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

function call(method: string, ...args: unknown[]): string {
  const given = args.slice(0, args.findLastIndex((it) => it !== undefined && code(it) !== "{}") + 1);
  return `.${method}(${given.map(code).join(", ")})`;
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

export function scenarioSource({ placed, moves }: Path): string {
  const earlier = moves.find((it) => it.lastCall)?.lastCall;
  const lastCall = earlier && { state: earlier.state, context: earlier.context, live: earlier.live };
  const options = placed || lastCall ? `, ${code({ placed, lastCall })}` : "";
  return [`scenario(flow${options})`, ...moves.map(callOf)].join("\n  ");
}

/** A vitest test that fails for as long as this call does. It expects `flow`, `scenario` and `test` in scope. */
export function testOf(title: string, path: Path): string {
  return `test(${code(title)}, () => {\n  ${scenarioSource(path).replaceAll("\n", "\n  ")};\n});`;
}

/** The flow is imported from the file at `path`, or read from it with the registry at `data.registry`. */
export function testFile(path: string, tests: readonly string[], data?: { registry?: string }): string {
  const head = [
    `import { ${data ? "readFlow, " : ""}scenario } from "ringfence/testing";`,
    'import { test } from "vitest";',
    ...(data ? [] : [`import flow from ${code(path)};`]),
    ...(data?.registry ? [`import registry from ${code(data.registry)};`] : []),
  ];
  const read = `const flow = readFlow(new URL(${code(path)}, import.meta.url)${data?.registry ? ", registry" : ""});`;
  return `${[head.join("\n"), ...(data ? [read] : []), ...tests].join("\n\n")}\n`;
}
