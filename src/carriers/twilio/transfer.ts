import type { Finding } from "../../call/carrier.ts";
import type { Log } from "../../host/log.ts";
import type { Lines } from "../lines.ts";
import type { OtherLeg, Transfer } from "../transfer.ts";
import { type Callback, type Callbacks, unansweredCause } from "./callbacks.ts";
import type { TwilioRest } from "./rest.ts";
import { callOf, type StreamedCall, type TwilioStreams } from "./streams.ts";
import { dial, HANG_UP, twiml } from "./twiml.ts";

const ANSWERED = ["in-progress", "answered", "completed"];
const PHONE_NUMBER = /^\+\d+$/;

export interface TwilioParts {
  rest: TwilioRest;
  callbacks: Callbacks;
  streams: TwilioStreams;
  log: Log;
}

/** Twilio shows the caller's own number unless told otherwise, and cannot show a SIP address to a phone. */
export function callerId(to: string, { details, dialId }: StreamedCall): string | undefined {
  if (dialId) return details.from;
  const unusable = PHONE_NUMBER.test(to) && !PHONE_NUMBER.test(details.from);
  return unusable && PHONE_NUMBER.test(details.to) ? details.to : undefined;
}

/** From the form of a `<Dial>`'s action. */
export function wasAnswered(form: URLSearchParams): boolean {
  return ANSWERED.includes(form.get("DialCallStatus") ?? "") && form.get("DialBridged") !== "false";
}

/** A key has a colon, which Twilio may sign escaped or not. */
function keyIn({ transfer = "" }: Callback["query"]): string {
  return Buffer.from(transfer, "base64url").toString();
}

/** Transfers by `<Dial>`, which takes the place of the call's stream until it ends. */
export class TwilioTransfers {
  readonly #parts: TwilioParts;

  constructor(parts: TwilioParts) {
    this.#parts = parts;
  }

  otherLeg(transfer: Transfer): OtherLeg {
    const { rest, callbacks } = this.#parts;
    const { line, key, to, seconds } = transfer;
    const { details, dialId, serial } = line.call;
    const query = {
      call: details.callId,
      transfer: Buffer.from(key).toString("base64url"),
      serial: String(serial + 1),
      ...(dialId && { dial: dialId }),
    };
    const verb = dial({
      to,
      seconds,
      callerId: callerId(to, line.call),
      answeredUrl: callbacks.url("/transfer/answered", query),
      endedUrl: callbacks.url("/transfer/ended", query),
    });
    return {
      endsStream: true,
      ring: () => rest.redirect(details.callId, twiml(verb)),
      get begun() {
        return !line.streaming;
      },
      enquire: () => this.enquire(details.callId),
      // Twilio ends a ringing child itself when the parent ends, or is given other TwiML.
      cancel: async () => {},
      recall: () => this.recall(line.call, line.call.serial + 1),
    };
  }

  recall(call: StreamedCall, serial: number): Promise<boolean> {
    const { rest, streams } = this.#parts;
    return rest.redirect(call.details.callId, twiml(streams.connect(call, serial)));
  }

  /** The other leg's status callback. */
  async answered({ form, query }: Callback, lines: Lines): Promise<undefined> {
    if (ANSWERED.includes(form.get("CallStatus") ?? ""))
      await lines.transferEnded(query.call ?? "", keyIn(query), "answered");
  }

  /** The `<Dial>`'s action. */
  async ended(callback: Callback, lines: Lines): Promise<string> {
    const { callSid, over, form, query } = callback;
    const status = form.get("DialCallStatus") ?? "";
    const answered = wasAnswered(form);
    const outcome = answered ? "answered" : over ? "caller_gone" : unansweredCause(status);
    const telling = lines.transferEnded(callSid, keyIn(query), outcome);
    if (answered || over) {
      await telling;
      if (over) await lines.callEnded(callSid);
      return HANG_UP;
    }
    // The caller comes back in any case. A node that finds no outcome in the journal asks Twilio for it.
    const standing = await telling.catch((error: Error) => {
      this.#parts.log.warn(
        { callId: callSid, error: error.message },
        "A transfer's outcome was not journalled.",
      );
    });
    if (standing?.over || lines.hasDeparted(callSid)) return HANG_UP;
    return this.#parts.streams.connect(callOf(callback), Number(query.serial ?? 1));
  }

  async enquire(callId: string): Promise<Finding> {
    try {
      const statuses = await this.#parts.rest.childStatuses(callId);
      if (statuses.some((status) => ANSWERED.includes(status))) return "answered";
      return statuses[0] === "ringing" ? "no_answer" : unansweredCause(statuses[0]);
    } catch (error) {
      this.#parts.log.error(
        { callId, error: (error as Error).message },
        "Twilio did not say how a transfer went.",
      );
      // Left alone, the caller is either talking to someone, or is hung up when the <Dial> ends.
      return "out_of_reach";
    }
  }
}
