import { ConsentError } from "../core/consent.ts";
import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { describeInvariant } from "../core/invariant.ts";
import { workOf } from "../core/saga.ts";
import { activeNodes, type Snapshot, stateName } from "../core/snapshot.ts";
import { candidates, dottedName, isLeaf, lineage, metaOf } from "../core/state-nodes.ts";
import { InvariantError } from "../core/uphold.ts";
import type { FindingKind, Problem } from "./finding.ts";
import { openEffects, type Step, startsOver } from "./moves.ts";
import { isWrite } from "./outcomes.ts";
import { UndeclaredError } from "./watch.ts";

/** What a search remembers of a call beside its snapshot. */
export type Recall = {
  /** The writes made since the caller's last yes, once they have agreed to something that lists no effects. */
  written?: string[];
  voicemail?: true;
  transferred?: true;
  /** A transfer has taken the caller off the line, and the flow hears of that only as the call's end. */
  offLine?: true;
};

const problem = (kind: FindingKind, about: string, message: string): Problem => ({
  kind,
  key: `${kind} ${about}`,
  message,
});

function endedBy({ before, move }: Step): ReturnType<typeof openEffects>[number] | undefined {
  if (move.kind !== "finish" && move.kind !== "fail") return undefined;
  return openEffects(before).find(({ name, nth }) => name === move.effect && nth === (move.nth ?? 0));
}

/** Why the step threw, unless its state says that it is meant to. */
export function problemThrown(flow: Flow, step: Step): Problem | undefined {
  const { before, move, result } = step;
  const { thrown } = result;
  const state = stateName(flow, before);
  if (thrown instanceof InvariantError) {
    const rule = describeInvariant(thrown.invariant);
    const about = String(flow.invariants.indexOf(thrown.invariant));
    const message = `The invariant "${rule}" is broken: ${thrown.how}.`;
    return { ...problem("broken_invariant", about, message), title: rule };
  }
  if (thrown instanceof ConsentError) {
    const message = `${thrown.message} Lead the caller through its question again before each start.`;
    return problem("reused_consent", thrown.message, message);
  }
  const ended = endedBy(step);
  const guessed = move.kind === "finish" && move.outcome === undefined && thrown instanceof TypeError;
  if (ended && (thrown instanceof UndeclaredError || guessed)) {
    const { name, saga } = ended.open;
    const what = saga && thrown instanceof UndeclaredError ? `the step ${thrown.message} of ${name}` : name;
    const mend = "Give it one example of each kind of result, as in { outcomes: { found: 1, none: null } }.";
    return problem(
      "undeclared_outcomes",
      what,
      `The flow uses the result of ${what}, which declares no outcomes. ${mend}`,
    );
  }
  const failure = move.kind === "fail" ? move.error : ended?.open.saga?.failure?.error;
  if (ended && failure === messageOf(thrown)) {
    const invoker = activeNodes(flow, before).find(({ invoke }) =>
      invoke.some(({ id }) => id === ended.open.invokeId),
    );
    if (invoker && lineage(invoker).some((node) => metaOf(node).parksOnError)) return undefined;
    const mend = "Add an onError with no guard, or set meta.parksOnError.";
    const message = `${state} has no path for when ${ended.open.name} fails, so the run would be parked. ${mend}`;
    return problem("no_failure_path", `${invoker?.id} ${ended.open.invokeId}`, message);
  }
  return problem("flow_error", messageOf(thrown), `In ${state} the flow throws: ${messageOf(thrown)}`);
}

function droppedResult(flow: Flow, step: Step): Problem | undefined {
  const { before, result } = step;
  const own = endedBy(step)?.key;
  const [, open] =
    Object.entries(before.effects).find(([key, { name, detached }]) => {
      const after = result.snapshot.effects[key];
      return key !== own && !detached && (!after || after.detached) && isWrite(flow, name);
    }) ?? [];
  if (!open) return undefined;
  const mend =
    "Withdraw the event there, as in on: { CANCEL: {} }, or mark the effect readOnly if it changes nothing.";
  const message = `${stateName(flow, before)} can be left while ${open.name} is running, and its result is then not handled. ${mend}`;
  return problem("dropped_result", `${open.name} ${open.invokeId}`, message);
}

/** A timer that leads to a final child ends the wait through its parent's `onDone`. */
function finishesParent(flow: Flow, snapshot: Snapshot): boolean {
  const leaves = activeNodes(flow, snapshot).filter(isLeaf);
  return Object.values(snapshot.timers)
    .flatMap(({ event }) => leaves.flatMap((leaf) => candidates(leaf, String(event.type))))
    .flatMap(({ target = [] }) => target)
    .some(
      ({ type, parent }) =>
        type === "final" &&
        parent &&
        dottedName(parent) === snapshot.approval?.state &&
        parent.transitions.has(`xstate.done.state.${parent.id}`),
    );
}

export function untimed(flow: Flow, snapshot: Snapshot): Problem | undefined {
  if (!snapshot.approval || snapshot.approval.deadline !== undefined) return undefined;
  if (finishesParent(flow, snapshot)) return undefined;
  const { state } = snapshot.approval;
  return problem(
    "no_time_limit",
    state,
    `${state} waits for an operator with no time limit. Add an after that leaves it.`,
  );
}

/** An agent or a child flow that has started since `opened`, with an input that it would refuse. */
export function badHandoff(flow: Flow, snapshot: Snapshot, opened = 0): Problem | undefined {
  for (const [key, open] of Object.entries(snapshot.effects)) {
    const work = Number.parseInt(key, 10) > opened ? workOf(flow, open) : undefined;
    const why = work?.effect.inputProblem?.(work.input);
    if (why)
      return problem(
        "bad_handoff",
        open.invokeId,
        `${stateName(flow, snapshot)} gives ${open.name} an input that it refuses. ${why}`,
      );
  }
  return undefined;
}

function takesOffLine({ before, move, result }: Step): boolean {
  if (move.kind !== "transfer" || before.parting?.aside || result.moves) return false;
  return move.outcome === "caller_gone" || move.outcome === "answered";
}

/** What is wrong with a step that was accepted, and what must be remembered of it. */
export function reviewStep(flow: Flow, step: Step, known: Recall): { recall: Recall; problem?: Problem } {
  const { before, move, result } = step;
  let recall = move.kind === "voicemail" ? { ...known, voicemail: true as const } : known;
  if (move.kind === "agree") {
    const listsNone = flow.actions.get(move.action)?.consent === true;
    recall = { ...recall, written: listsNone || recall.written ? [] : undefined };
  }
  if (move.kind === "transfer" && move.outcome === "answered") recall = { ...recall, transferred: true };
  if (takesOffLine(step)) recall = { ...recall, offLine: true };
  // The search would otherwise go through the whole flow a second time.
  if (recall.offLine && startsOver(result)) recall = { ...recall, offLine: undefined };
  if (recall.written && startsOver(result)) recall = { ...recall, written: undefined };
  let reused: Problem | undefined;
  for (const [key, { name, consent }] of Object.entries(result.snapshot.effects)) {
    const { written } = recall;
    if (!written || consent || Number.parseInt(key, 10) <= before.opened || !isWrite(flow, name)) continue;
    const mend = `Ask again, and list it, as in consent: { effects: ["${name}"] }.`;
    if (written.includes(name))
      reused = problem("reused_consent", name, `${name} can run twice on one yes. ${mend}`);
    else recall = { ...recall, written: [...written, name].sort() };
  }
  return {
    recall,
    problem:
      reused ??
      droppedResult(flow, step) ??
      untimed(flow, result.snapshot) ??
      badHandoff(flow, result.snapshot, before.opened),
  };
}
