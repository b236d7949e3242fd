import type { CallDetails, Refusal, Wish } from "../call/carrier.ts";
import type { OtherLeg, Transfer } from "./transfer.ts";

/** How many times one call's lost stream is asked for again. */
export const MAX_RETURNS = 20;

export interface Admission {
  details: CallDetails;
  dialId?: string | undefined;
  wish?: Wish;
  /** The inbound codec: "PCMU", "PCMA", or the name of one that is not supported. */
  codec: string;
  /** Fields that go into every frame sent. */
  envelope?: object;
  /** Counts the call's streams from 0, so that news of an old one is not taken for news of this one. */
  serial: number;
  /** Whether another stream will be asked for if this one drops. */
  mayReturn: boolean;
}

/** Checks the `start` frame. Gives nothing when it does not belong to the call that the token is for. */
export type Admit = (start: unknown) => Admission | undefined;

/** What one carrier's lines do differently. */
export interface Dialect {
  /** Ends the phone call itself. */
  endCall(callId: string): Promise<void>;
  /** For a carrier that can transfer. Nothing rings until the leg's `ring` is called. */
  otherLeg?(transfer: Transfer): OtherLeg;
  /** For a carrier that must be told to stop streaming a call that it has bridged. */
  leave?(call: Admission): Promise<void>;
  /** For a carrier that can speak by itself. It stops the stream. */
  turnAway?(call: Admission, refusal: Refusal): Promise<unknown>;
  /** It has a screen and a keyboard. */
  screen?: boolean;
}
