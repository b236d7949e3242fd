import type { Flow } from "../core/flow.ts";
import { VersionError } from "../runtime/errors.ts";
import { hasUnlikePeer } from "../runtime/peers.ts";
import type { JournalEntry } from "../runtime/run.ts";
import type { Held, Placement, Runtime } from "../runtime/runtime.ts";
import { attach, runOfCall } from "../runtime/streams.ts";
import type { Line } from "./carrier.ts";

/** An answered call that some node has placed. */
export interface PlacedCall {
  awaitsVerdict: boolean;
  /** Its order, with its flow if this node serves that. Nothing if it has no order, or has been given up. */
  claim(): Promise<{ flow: Flow | undefined; placed: Placement } | undefined>;
  joined(): void;
}

/** How a line gets its run, if its call has none already. With no field, it must have one. */
export interface CallPlan {
  flow?: Flow;
  /** Finds a flow that this node does not list, for a call from the console. */
  unlisted?: () => Promise<Flow | undefined>;
  placed?: PlacedCall;
  /** A fork that waits for a call. */
  forkId?: string;
  /** There is no room for a new run, so this is done in place of hanging up. */
  turnAway?(line: Line): Promise<void>;
}

export interface Joined extends Held {
  /** The run's whole journal. It goes on growing until `stopFollowing`. */
  past: JournalEntry[];
  stopFollowing(): void;
}

/**
 * - `duplicate`: another stream has the call, or the run has seen its end.
 * - `handed_over`: another node has the flow or version that the run needs.
 * - `refused`: there is no run, and none may be started.
 */
export type Unjoined = "duplicate" | "handed_over" | "refused";

/** Starts the call's run, or takes up the one that an earlier stream left. */
export async function join(runtime: Runtime, line: Line, plan: CallPlan): Promise<Joined | Unjoined> {
  const { details, serial = 0 } = line;
  if (plan.forkId) {
    // Attaching refuses a fork that has a call. It would not refuse a real run that has lost its stream.
    const fork = await runtime.store.load(plan.forkId);
    return fork?.forkedFrom ? takeUp(await runtime.take(fork.id)) : "refused";
  }
  const find = (): ReturnType<typeof runOfCall> => runOfCall(runtime, details.carrier, details.callId);
  let stored = serial > 0 || !plan.flow ? await find() : undefined;
  if (!stored) {
    const order = await plan.placed?.claim();
    const flow = order?.flow ?? plan.flow ?? (await plan.unlisted?.());
    if (order && !flow && line.mayReturn) return "handed_over";
    const started = flow && (await runtime.start(flow, details, order?.placed, serial));
    if (started) return following(started, async () => [started.first]);
    stored = await find();
    if (!stored && !flow) return "refused";
  }
  if (stored?.snapshot.caller !== "present") return "duplicate";
  try {
    return await takeUp(await runtime.take(stored.id), serial);
  } catch (error) {
    const elsewhere = error instanceof VersionError && line.mayReturn;
    if (elsewhere && (await hasUnlikePeer(runtime, stored.flow, stored.flowVersion))) return "handed_over";
    throw error;
  }
}

async function takeUp(
  held: Held,
  serial: number = held.run.snapshot.serial ?? 0,
): Promise<Joined | Unjoined> {
  const { run, release } = held;
  try {
    if (await attach(run, serial)) return await following(held, () => run.journal());
  } catch (error) {
    release();
    throw error;
  }
  release();
  return "duplicate";
}

/** An effect can end at any moment, and what its step says must reach the caller. */
async function following(held: Held, read: () => Promise<JournalEntry[]>): Promise<Joined> {
  const past: JournalEntry[] = [];
  const stopFollowing = held.run.subscribe((entry) => past.push(entry));
  const earlier = await read();
  past.unshift(...earlier.filter(({ seq }) => seq < (past[0]?.seq ?? Infinity)));
  return { ...held, past, stopFollowing };
}
