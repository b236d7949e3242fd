import type { Clock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import type { Line } from "./carrier.ts";
import type { Conversation } from "./conversation.ts";

/** How long a caller is kept on a silent line while the end of the call is being journalled. */
export const CLAIM_MS = 2_000;

/** In these cases the phone call is over, or is no longer ours to end. */
const LEFT_ALONE = ["caller_hung_up", "duplicate", "transferred", "taken_over", "handed_over"];

export interface Ending {
  cause: string;
  line: Line;
  /** The carrier has just sent something on this stream, and it keeps only one for a call. */
  streaming: boolean;
  /** Undefined for a call that never had its run. */
  conversation: Promise<Conversation | undefined>;
  clock: Clock;
}

/**
 * Journals a call's end, and takes its line down. The journal comes first, since only its taking the hang-up
 * shows that no other node has the call by now.
 */
export async function endCall({ cause, line, streaming, conversation, clock }: Ending): Promise<void> {
  const claim = conversation.then((it) => it?.reportEnd(cause));
  if (LEFT_ALONE.includes(cause)) {
    await Promise.all([line.close(), claim]);
    return;
  }
  const unsure = streaming
    ? withDeadline(clock, CLAIM_MS, "The hang-up", claim).catch(() => undefined)
    : claim;
  const ours = (await unsure) ?? streaming;
  await (ours ? line.hangUp() : line.close());
  await claim;
}
