import type { Clock } from "../host/clock.ts";
import { within } from "../host/deadline.ts";
import { hasPeer } from "../runtime/peers.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Call } from "./call.ts";

/** For a call to come to a pause. After that it is cut off in mid-sentence. */
export const PAUSE_WAIT_MS = 4_000;
/** For another node to take a call, or for a goodbye to play. The carrier may yet need this node's webhooks. */
export const LINGER_MS = 4_000;

/** Gives a call to another node, or ends it with an apology if none could take it. */
export async function giveUp(call: Call, runtime: Runtime, clock: Clock): Promise<void> {
  const { flow } = call;
  const peer = flow && (await hasPeer(runtime, flow.name, flow.version).catch(() => false));
  const acted = Promise.withResolvers<void>();
  let done = false;
  const act = (): void => {
    if (done) return;
    done = true;
    if (peer && call.line.mayReturn) call.handOver();
    else call.leave();
    acted.resolve();
  };
  call.atPause(act);
  await within(clock, PAUSE_WAIT_MS, Promise.race([acted.promise, call.finished]));
  act();
  await within(clock, LINGER_MS, call.finished);
}
