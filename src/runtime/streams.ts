import { randomUUID } from "node:crypto";
import { messageOf } from "../core/errors.ts";
import type { Fact, TransferOutcome } from "../core/input.ts";
import { epochOf } from "../core/snapshot.ts";
import { step } from "../core/step.ts";
import { whilePatient } from "../store/patience.ts";
import type { StoredRun } from "../store/run-store.ts";
import { type Rung, rungIn } from "./ringing.ts";
import type { Draft, Run } from "./run.ts";
import type { Runtime } from "./runtime.ts";

export const RECONNECT_GRACE_MS = 10_000;

/**
 * What is to be done about a stream that has ended.
 * - `replaced`: a later one has the call already.
 * - `unstarted`: another is wanted, but the call has no run, so no grace will end it if none comes.
 * - `ringing`: a transfer has the call, and its failure will bring the caller back.
 * - `transferred`: the call is someone else's, and must be neither streamed nor hung up.
 */
export type AfterStream = "wanted" | "unstarted" | "ringing" | "transferred" | "over" | "replaced";

function envelope(id: string, reason: string): Omit<Draft<Fact>, "kind"> & { source: "carrier" } {
  return { id, source: "carrier", reason, correlationId: randomUUID() };
}

export function lostFact(epoch: number, source: "carrier" | "server", reason: string): Draft<Fact> {
  return { kind: "lost", graceMs: RECONNECT_GRACE_MS, ...envelope(`lost:${epoch}`, reason), source, epoch };
}

export function runOfCall(runtime: Runtime, carrier: string, callId: string): Promise<StoredRun | undefined> {
  return whilePatient(runtime.services.clock, () => runtime.store.ofCall(carrier, callId));
}

/** Makes this process the one that may act for the run's call. False if the stream cannot have it. */
export async function attach(run: Run, serial: number): Promise<boolean> {
  const draft = {
    kind: "attach",
    serial,
    ...envelope(`attach:${randomUUID()}`, "A new stream took the call."),
  } as const;
  // Tried first, so that replaying a stream's address cannot fill the journal.
  if (!step(run.flow, run.snapshot, { ...draft, at: 0 }).verdict.accepted) return false;
  return (await run.record(draft)).verdict.accepted && run.holdsCall;
}

/** The facts that end a call, in order. A transfer that was under way gets its outcome first. */
export function endingFacts(run: Run, cause: string, correlationId: string): Draft<Fact>[] {
  const { parting } = run.snapshot;
  const hangup = {
    kind: "hangup",
    cause,
    ...envelope("hangup", `The call ended: ${cause}.`),
    correlationId,
  } as const;
  if (parting?.kind !== "transfer") return [hangup];
  const gone = cause === "caller_hung_up" || cause === "stream_lost";
  const outcome = cause === "transferred" ? "answered" : gone ? "caller_gone" : "failed";
  return [transferFact(parting.key, outcome, correlationId), hangup];
}

/** For a node that does not have the call. `guess`: it is only this node's word, which a new stream overrules. */
export async function recordEnd(
  run: Run,
  cause: string,
  correlationId: string,
  guess = false,
): Promise<void> {
  const epoch = epochOf(run.snapshot);
  for (const fact of endingFacts(run, cause, correlationId))
    await run.record({ ...run.forEpoch(fact, epoch), ...(guess && { source: "server", epoch }) });
}

export function transferFact(key: string, outcome: TransferOutcome, correlationId: string): Draft<Fact> {
  const reason = `The transfer ended: ${outcome}.`;
  return { kind: "transfer", key, outcome, ...envelope(`transfer:${key}`, reason), correlationId };
}

/** A carrier's word that a call is over, at a node that does not have the call. */
export async function callEnded(
  runtime: Runtime,
  carrier: string,
  callId: string,
  cause: string,
): Promise<void> {
  const stored = await runOfCall(runtime, carrier, callId);
  if (stored?.snapshot.caller !== "present") return;
  await runtime.use(stored.id, (run) => recordEnd(run, cause, randomUUID()));
}

/** A carrier's word that stream `serial` has ended, at a node that does not have the call. Undefined: it has no run. */
export async function streamEnded(
  runtime: Runtime,
  carrier: string,
  callId: string,
  serial: number,
): Promise<AfterStream | undefined> {
  const stored = await runtime.store.ofCall(carrier, callId);
  if (!stored) return undefined;
  const { caller, serial: latest = 0, graceEndsAt } = stored.snapshot;
  const fact = lostFact(epochOf(stored.snapshot), "carrier", "The carrier says that the stream has ended.");
  const note = async (run: Run): Promise<unknown> =>
    run.snapshot.caller === "present" && epochOf(run.snapshot) === fact.epoch && run.record(fact);
  if (caller === "present" && latest > serial) return "replaced";
  if (caller !== "present" || graceEndsAt !== undefined) {
    const read = async (): Promise<Rung | undefined> => rungIn(await runtime.store.journal(stored.id));
    let rung = await read();
    // Read again after the write, so that either this node sees a failure, or the node that journals it sees this.
    if (caller === "present" && rung && !rung.outcome) rung = await runtime.use(stored.id, note).then(read);
    if (rung?.outcome === "answered") return "transferred";
    if (caller !== "present") return "over";
    return rung && !rung.outcome ? "ringing" : "wanted";
  }
  // Not waited for: it matters only if no stream comes, and then a sweep would find the run too.
  runtime.services.track(
    runtime
      .use(stored.id, note)
      .catch((error: unknown) =>
        runtime.services.log.warn(
          { runId: stored.id, error: messageOf(error) },
          "A lost stream was not journalled.",
        ),
      ),
  );
  return "wanted";
}
