import type { CallDetails, TransferOutcome } from "../core/input.ts";
import { type Rung, rungIn } from "./ringing.ts";
import type { Run } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { RECONNECT_GRACE_MS, recordEnd, runOfCall, transferFact } from "./streams.ts";

/** How long a carrier that does not say how a transfer went is asked again. */
export const ENQUIRY_MS = 60_000;

/** `out_of_reach`: the call may be bridged, so it is given up without being hung up. */
export type Finding = TransferOutcome | "out_of_reach";

/** What any node can do to a phone call, through its carrier's API. */
export interface RemoteControl {
  hangUp(call: CallDetails): Promise<void>;
  /** How its latest transfer went. Never rejects. */
  enquire(call: CallDetails): Promise<Finding>;
  /** Asks for the stream with this serial. `dialId` is for a placed call. */
  recall(call: CallDetails, dialId: string | undefined, serial: number): Promise<unknown>;
}

/** How a transfer stands in the journal. `over`: the run has seen the end of its call. */
export type Standing = Pick<Rung, "outcome" | "lostSerial"> & { over: boolean };

/** The cause with which this outcome ends the call, if it does. */
export function causeAfter(outcome: TransferOutcome | undefined): string | undefined {
  if (outcome === "answered") return "transferred";
  return outcome === "caller_gone" ? "caller_hung_up" : undefined;
}

/** A carrier's word on a transfer, at any node. The first outcome stands. Without one, it only looks. */
export async function transferEnded(
  runtime: Runtime,
  { carrier, callId }: Pick<CallDetails, "carrier" | "callId">,
  key: string,
  outcome: TransferOutcome | undefined,
): Promise<Standing | undefined> {
  const stored = await runOfCall(runtime, carrier, callId);
  const rung = stored && rungIn(await runtime.store.journal(stored.id), key);
  if (!rung) return undefined;
  const over = stored.snapshot.caller !== "present";
  if (over || !outcome) return { ...rung, over };
  return runtime.use(stored.id, (run) => settle(run, rung, outcome));
}

/**
 * For a run whose grace is up. Gives whether a transfer has accounted for its call, which must then not be
 * hung up. Rejects if the job should come again.
 */
export async function seeToTransfer(run: Run, call: CallDetails, remote: RemoteControl): Promise<boolean> {
  const rung = rungIn(await run.journal());
  if (!rung) return false;
  const late = run.services.clock.now() - rung.at;
  if (rung.outcome && !causeAfter(rung.outcome)) {
    if (late >= RECONNECT_GRACE_MS) return false;
    throw new Error("The caller is being brought back from a transfer.");
  }
  if (!rung.outcome && late < 0) throw new Error("A transfer may still be ringing.");
  const finding = rung.outcome ?? (await remote.enquire(call));
  if (finding === "out_of_reach" && late < ENQUIRY_MS)
    throw new Error("The carrier does not say how a transfer went.");
  if ((await settle(run, rung, finding === "out_of_reach" ? "caller_gone" : finding)).over) return true;
  const { opening, serial = 0 } = run.snapshot;
  await remote.recall(call, opening?.call.direction === "outbound" ? run.id : undefined, serial + 1);
  throw new Error("The caller is being brought back from a transfer.");
}

/** Safe to repeat, so a node that died between its two facts is made up for. */
async function settle(
  run: Run,
  { key, correlationId, outcome }: Rung,
  found: TransferOutcome,
): Promise<Standing> {
  if (!outcome) await run.record(transferFact(key, found, correlationId));
  const { outcome: first, lostSerial } = rungIn(await run.journal(), key) ?? {};
  const cause = causeAfter(first);
  if (cause && run.snapshot.caller === "present") await recordEnd(run, cause, correlationId);
  return { outcome: first, lostSerial, over: run.snapshot.caller !== "present" };
}
