import type { Move } from "./moves.ts";
import type { Path } from "./visit.ts";

const code = (value: unknown): string => JSON.stringify(value);

function call(method: string, ...args: unknown[]): string {
  const given = args.slice(0, args.findLastIndex((it) => it !== undefined && code(it) !== "{}") + 1);
  return `.${method}(${given.map((it) => code(it) ?? "undefined").join(", ")})`;
}

function callOf(move: Move): string {
  switch (move.kind) {
    case "act":
      return call("act", move.action, move.params);
    case "agree":
      return call("agree", move.action);
    case "lookUp":
      return call("lookUp", move.tool);
    case "finish":
      return call("finish", move.effect, move.outcome, { nth: move.nth });
    case "fail":
      return call("fail", move.effect, { cause: move.cause, nth: move.nth });
    case "timeOut":
      return call("timeOut", move.timer, { nth: move.nth });
    case "decide":
      return call(move.decision === "approved" ? "approve" : "deny");
    case "transfer":
      return call("transfer", move.outcome);
    default:
      return call(move.kind);
  }
}

/** A vitest test that fails for as long as this call does. It expects `flow`, `scenario` and `test` in scope. */
export function testOf(title: string, { opening, moves }: Path): string {
  const placed = opening.call.direction === "outbound" ? opening.input : undefined;
  const earlier = moves.find((it) => it.lastCall)?.lastCall;
  const lastCall = earlier && { state: earlier.state, context: earlier.context, live: earlier.live };
  const options = placed || lastCall ? `, ${code({ placed, lastCall })}` : "";
  const steps = moves.map((move) => `\n    ${callOf(move)}`).join("");
  return `test(${code(title)}, () => {\n  scenario(flow${options})${steps};\n});`;
}

export function testFile(flowPath: string, tests: readonly string[]): string {
  const imports = [
    'import { scenario } from "ringfence/testing";',
    'import { test } from "vitest";',
    `import flow from ${code(flowPath)};`,
  ];
  return `${[imports.join("\n"), ...tests].join("\n\n")}\n`;
}
