import type { SavedTest } from "../../api/saved-test.ts";
import { argumentsCode, code } from "../../check/source-text.ts";
import { testFile } from "../../check/test-source.ts";
import { sameJson } from "../../core/digest.ts";
import type { RunRecord } from "../../store/run-source.ts";
import type { TestedFlow } from "./flow-source.ts";
import { PINNED, retrace, withAnyHandle } from "./outcome.ts";
import { type Line, RetraceError, type Retracing } from "./retrace.ts";

/** They are played while calls wait. */
const MAX_STEPS = 2_000;

const STAND_IN = "A secret is never stored, so the test keys in a stand-in for each.";

function callCode(start: string, args: readonly unknown[], indent: string): string {
  return `${indent}${start}(${argumentsCode(args, indent, indent.length + start.length + 1)})`;
}

function expectation(subject: string, matcher: string, expected: unknown): string {
  const start = `  expect(${subject}).${matcher}(`;
  return `${start}${code(withAnyHandle(expected), "  ", start.length)});`;
}

function statementOf(line: Exclude<Line, { kind: "step" }>): string {
  switch (line.kind) {
    case "refusal":
      return expectation(`call.attempt(${argumentsCode(line.args)})`, "toMatchObject", {
        reason: line.reason,
      });
    case "lookup":
      return expectation("call.tools", line.offered ? "toContain" : "not.toContain", line.tool);
    case "omitted":
      return `  // Step ${line.seq} is left out: ${code(line.request)} was refused as ${code(line.reason)}.`;
  }
}

/** Steps that follow one another are chained. */
function statementsOf({ options, lines }: Retracing): string[] {
  const statements = [`  const call = scenario(flow, ${code(options, "  ", 32)});`, ""];
  for (const [at, line] of lines.entries()) {
    if (line.kind !== "step") {
      statements.push(statementOf(line));
      continue;
    }
    const [first, last] = [lines[at - 1]?.kind !== "step", lines[at + 1]?.kind !== "step"];
    if (first && last) statements.push(`${callCode(`call.${line.method}`, line.args, "  ")};`);
    else
      statements.push(
        `${first ? "  call\n" : ""}${callCode(`.${line.method}`, line.args, "    ")}${last ? ";" : ""}`,
      );
  }
  return lines.length > 0 ? [...statements, ""] : statements;
}

/** A flow with no effects, such as a survey, has nothing to show for a call but what it has noted. */
function notedIn({ scenario, firstContext }: Retracing): string[] {
  const noted = Object.entries(scenario.context).filter(([name, it]) => !sameJson(it, firstContext[name]));
  if (scenario.effects.length > 0 || noted.length === 0) return [];
  return [expectation("call.context", "toMatchObject", Object.fromEntries(noted))];
}

/** Throws a `RetraceError` in place of a test that would fail. */
export function writeTest(run: RunRecord, { flow, source, notes }: TestedFlow): SavedTest {
  if (run.seq > MAX_STEPS) throw new RetraceError(`It has ${run.seq} steps, and the most is ${MAX_STEPS}.`);
  const { retracing, sameContext } = retrace(flow, run);
  const { scenario, standIns, lines } = retracing;
  const id = run.id.slice(0, 8);
  const test = [
    `test(${code(`${run.flow} ends in ${scenario.state}, as run ${id} did`)}, () => {`,
    ...(standIns > 0 ? [`  // ${STAND_IN}`] : []),
    ...statementsOf(retracing),
    ...PINNED.map((it) =>
      expectation(`call.${it}`, Array.isArray(scenario[it]) ? "toEqual" : "toBe", scenario[it]),
    ),
    ...(sameContext ? notedIn(retracing) : []),
    "});",
  ];
  const has = (kind: string): boolean =>
    run.journal.some((it) => it.input.kind === kind && it.verdict.accepted);
  const caveats = [
    standIns > 0 && STAND_IN,
    lines.some(({ kind }) => kind === "omitted") &&
      "A scenario cannot repeat some of the refusals. They changed nothing, and a comment marks each.",
    has("unpark") && "The run was parked and taken up again. The test goes on as if it had not been parked.",
    flow.version !== run.flowVersion &&
      `The run is of version ${run.flowVersion}. The test is of version ${flow.version}, on which it comes out the same.`,
    !sameContext && "The context does not come out as the run's did, but all that the test asserts does.",
    run.status === "active" && "The run is not over. The test goes as far as it has come.",
  ];
  return {
    fileName: `${run.flow.replace(/[^\w-]/g, "-")}-${id}.test.ts`,
    source: testFile(source, [test.join("\n")], ["expect", "test"]),
    notes: [
      "It holds the call's numbers, what the caller gave and what the effects returned. Replace what is private before you commit it.",
      ...notes,
      ...caveats.filter((it) => it !== false),
    ],
  };
}
