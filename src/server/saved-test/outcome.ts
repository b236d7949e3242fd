import { code, Verbatim } from "../../check/source-text.ts";
import { sameJson } from "../../core/digest.ts";
import type { JournalEntry } from "../../core/entry.ts";
import { messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { isRecord } from "../../core/json.ts";
import type { RunRecord } from "../../store/run-source.ts";
import type { Scenario } from "../../testing/scenario/scenario.ts";
import { RetraceError, Retracing } from "./retrace.ts";

export const PINNED = ["path", "state", "status", "effects"] as const;

type Outcome = Pick<Scenario, (typeof PINNED)[number]>;

const ANY_HANDLE = new Verbatim("expect.any(String)");

/** A secret's handle is new in every call. */
export function withAnyHandle(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withAnyHandle);
  if (!isRecord(value)) return value;
  if (typeof value.secret === "string" && Object.keys(value).length === 1) return { secret: ANY_HANDLE };
  return Object.fromEntries(Object.entries(value).map(([key, it]) => [key, withAnyHandle(it)]));
}

const same = (a: unknown, b: unknown): boolean => sameJson(withAnyHandle(a), withAnyHandle(b));

/** A later attempt, and a later step of a saga, has the number that the effect began with. */
function effectsIn(journal: readonly JournalEntry[]): Outcome["effects"] {
  const starts = journal.flatMap(({ commands }) => commands).filter((it) => it.kind === "start_effect");
  return [
    ...new Map(starts.map(({ key, name, input }) => [Number.parseInt(key, 10), { name, input }])).values(),
  ];
}

function checked(flow: Flow, run: RunRecord, timed: boolean): Retracing {
  const { journal, state, status } = run;
  const path = journal.flatMap(({ entered }) => entered);
  const recorded: Outcome = { path, state, status, effects: effectsIn(journal) };
  const retracing = new Retracing(flow, journal, timed);
  const { scenario } = retracing;
  const differs = PINNED.find((it) => !same(recorded[it], scenario[it]));
  if (!differs) return retracing;
  const [was, is] = [recorded[differs], scenario[differs]];
  const at = Array.isArray(was) ? [...was, undefined].findIndex((it, index) => !same(it, is[index])) : -1;
  const shown = (it: typeof was): string =>
    code(withAnyHandle(at < 0 ? it : it[at]) ?? new Verbatim("nothing"));
  throw new RetraceError(
    `It does not come out the same: ${differs}${at < 0 ? "" : `[${at}]`} was ${shown(was)}, and is now ${shown(is)}.`,
  );
}

/**
 * The plainest scenario that comes out as the run did. Its clock stands still unless that changes something,
 * as when a caller says "tomorrow" after midnight. Throws a `RetraceError` if there is none.
 */
export function retrace(flow: Flow, run: RunRecord): { retracing: Retracing; sameContext: boolean } {
  const found: Retracing[] = [];
  let fault: unknown;
  for (const timed of [false, true]) {
    try {
      const retracing = checked(flow, run, timed);
      if (same(retracing.scenario.context, run.snapshot.context)) return { retracing, sameContext: true };
      found.push(retracing);
    } catch (error) {
      fault = error;
    }
  }
  if (found[0]) return { retracing: found[0], sameContext: false };
  throw fault instanceof RetraceError ? fault : new RetraceError(`The flow throws: ${messageOf(fault)}`);
}
