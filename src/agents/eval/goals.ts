import { z } from "zod";
import { FlowError } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import { DECISIONS, type Decision, type TransferOutcome } from "../../core/input.ts";
import type { Json } from "../../core/json.ts";
import { readPhoneNumber } from "../../core/phone-number.ts";
import { allNodes, dottedName } from "../../core/state-nodes.ts";
import { notAmong } from "../../core/unknown-name.ts";
import { type Fault, type Path, refusal } from "../../data/faults.ts";
import { fitShape } from "../../data/fit-shape.ts";
import { parseText } from "../../data/parse-text.ts";
import { treeOf } from "../../data/tree.ts";
import { type Choices, choiceProblems } from "./stubs.ts";

export interface Goal {
  name: string;
  /** What the model that plays the caller is told. */
  caller: string;
  from: string | undefined;
  effects: Choices;
  operator: Decision | undefined;
  transfer: TransferOutcome | undefined;
  limits: typeof USUAL_LIMITS;
  /** Any one of them. With none, any state will do. */
  states: string[];
  /** By effect: a part of the input of each start, in order. With none, it must not start. */
  starts: Map<string, Json[]>;
}

const USUAL_LIMITS = { turns: 20, seconds: 300, dollars: 1 };

const words = z.string().trim().min(1);
const names = z.union([words, z.array(words).min(1)]);
const shared = {
  effects: z.record(z.string(), words).optional(),
  limits: z
    .strictObject({
      turns: z.int().min(1).max(200).optional(),
      seconds: z.number().min(1).max(3_600).optional(),
      dollars: z.number().min(0.000_1).optional(),
    })
    .optional(),
};
const goalShape = z.strictObject({
  caller: words,
  from: words.optional(),
  ...shared,
  operator: z.enum(DECISIONS).optional(),
  transfer: z.enum(["answered", "busy", "no_answer", "failed"]).optional(),
  expect: z.strictObject({
    state: names.optional(),
    started: z.record(z.string(), z.json()).optional(),
    never: names.optional(),
  }),
});
const fileShape = z.strictObject({ ...shared, goals: z.record(z.string(), goalShape) });

type Written = z.infer<typeof goalShape>;

const listed = <T>(given: T | T[] | undefined): T[] =>
  Array.isArray(given) ? given : given === undefined ? [] : [given];
const at = (path: Path, causes: string[]): Fault[] => causes.map((cause) => ({ path, cause }));

function choiceFaults(flow: Flow, path: Path, choices: Choices = {}): Fault[] {
  return Object.entries(choices).flatMap(([name, choice]) =>
    at([...path, "effects", name], choiceProblems(flow, name, choice)),
  );
}

function goalFaults(flow: Flow, path: Path, { from, effects, expect }: Written): Fault[] {
  const states = allNodes(flow.machine.root).map(dottedName).filter(Boolean);
  const [within, started] = [[...path, "expect"], expect.started ?? {}];
  const each = (key: "state" | "never", problems: (name: string) => string[]): Fault[] =>
    listed(expect[key]).flatMap((name, index) =>
      at([...within, key, ...(Array.isArray(expect[key]) ? [index] : [])], problems(name)),
    );
  const unknownEffect = (name: string): string[] => notAmong("an effect", name, flow.effects.keys());
  const judges = expect.state || expect.never || Object.keys(started).length > 0;
  return [
    ...choiceFaults(flow, path, effects),
    ...at([...path, "from"], from && !readPhoneNumber(from) ? ["must be like +15555550142."] : []),
    ...at(within, judges ? [] : ["needs state, started or never. Otherwise any try would pass."]),
    ...each("state", (name) => notAmong("a state", name, states)),
    ...each("never", (name) => [
      ...unknownEffect(name),
      ...(Object.hasOwn(started, name) ? [`${name} is under started too.`] : []),
    ]),
    ...Object.keys(started).flatMap((name) => at([...within, "started", name], unknownEffect(name))),
  ];
}

function goalsIn(source: Uint8Array | string, file: string, flow: Flow): Goal[] {
  const tree = treeOf(parseText(source, file));
  const all = fitShape(fileShape, tree);
  const written = Object.entries(all.goals);
  const faults = [
    ...at(["goals"], written.length === 0 ? ["is empty."] : []),
    ...choiceFaults(flow, [], all.effects),
    ...written.flatMap(([name, goal]) => goalFaults(flow, ["goals", name], goal)),
  ];
  if (faults.length > 0) throw refusal(tree.locate, faults);
  return written.map(([name, { caller, from, effects, operator, transfer, limits, expect }]) => ({
    name,
    caller: caller.trim(),
    from: from && readPhoneNumber(from),
    effects: { ...withoutStepsOf(effects, all.effects), ...effects },
    operator,
    transfer,
    limits: { ...USUAL_LIMITS, ...all.limits, ...limits },
    states: listed(expect.state),
    starts: new Map([
      ...listed(expect.never).map((it): [string, Json[]] => [it, []]),
      ...Object.entries(expect.started ?? {}).map(([it, inputs]): [string, Json[]] => [
        it,
        listed<Json>(inputs ?? {}),
      ]),
    ]),
  }));
}

/** A goal's choice for a whole saga outranks the file's for its steps. */
function withoutStepsOf(own: Choices = {}, common: Choices = {}): Choices {
  const kept = Object.entries(common).filter(([name]) => !Object.hasOwn(own, name.split(".")[0] ?? ""));
  return Object.fromEntries(kept);
}

/** Throws a `FlowError` that gives the line of each fault. */
export function readGoals(source: Uint8Array | string, file: string, flow: Flow): Goal[] {
  try {
    return goalsIn(source, file, flow);
  } catch (error) {
    if (!(error instanceof FlowError)) throw error;
    // The reader is that of data flows, and speaks of one.
    const message = error.message.replace(/^The flow cannot/, "The goals cannot");
    throw new FlowError(message.replace(/A file holds one flow\.$/, "Put all goals in one."));
  }
}
