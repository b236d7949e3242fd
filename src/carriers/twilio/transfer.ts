import type { Log } from "../../host/log.ts";
import type { Lines } from "../lines.ts";
import type { Finding, OtherLeg, Transfer } from "../transfer.ts";
import { type Callback, type Callbacks, unansweredCause } from "./callbacks.ts";
import type { TwilioRest } from "./rest.ts";
import { callOf, type TwilioStreams } from "./streams.ts";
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
function callerId({ to, line }: Transfer): string | undefined {
  const { details, dialId } = line.call;
  if (dialId) return details.from;
  const unusable = PHONE_NUMBER.test(to) && !PHONE_NUMBER.test(details.from);
  return unusable && PHONE_NUMBER.test(details.to) ? details.to : undefined;
}

/** Transfers by `<Dial>`, which takes the place of the call's stream until it ends. */
export class TwilioTransfers {
  readonly #parts: TwilioParts;
  /** Those whose new stream has been asked for in the reply to the action. */
  readonly #recalled = new WeakSet<Transfer>();

  constructor(parts: TwilioParts) {
    this.#parts = parts;
  }

  otherLeg(transfer: Transfer): OtherLeg {
    const { rest, callbacks, streams } = this.#parts;
    const { line, id, to, seconds } = transfer;
    const { details, dialId } = line.call;
    const query = { call: details.callId, transfer: id, ...(dialId && { dial: dialId }) };
    const verb = dial({
      to,
      seconds,
      callerId: callerId(transfer),
      answeredUrl: callbacks.url("/transfer/answered", query),
      endedUrl: callbacks.url("/transfer/ended", query),
    });
    return {
      ring: () => rest.redirect(details.callId, twiml(verb)),
      get begun() {
        return !line.streaming;
      },
      enquire: () => this.#enquire(details.callId),
      // Twilio ends a ringing child itself when the parent ends, or is given other TwiML.
      cancel: async () => {},
      recall: async () =>
        this.#recalled.has(transfer) || rest.redirect(details.callId, twiml(streams.connect(line.call))),
    };
  }

  /** The other leg's status callback. */
  answered({ form, query }: Callback, lines: Lines): undefined {
    const transfer = lines.get(query.call ?? "")?.pendingTransfer;
    if (transfer?.id === query.transfer && ANSWERED.includes(form.get("CallStatus") ?? ""))
      transfer?.report("answered");
  }

  /** The `<Dial>`'s action. */
  async ended(callback: Callback, lines: Lines): Promise<string> {
    const { callSid, over, form, query } = callback;
    const line = lines.get(callSid);
    const transfer = line?.pendingTransfer?.id === query.transfer ? line?.pendingTransfer : undefined;
    const status = form.get("DialCallStatus") ?? "";
    const answered = ANSWERED.includes(status) && form.get("DialBridged") !== "false";
    if (answered) transfer?.report("answered");
    if (over) await lines.callEnded(callSid);
    if (answered || over) return HANG_UP;
    if (transfer?.ringing) {
      // On a busy line this callback can beat the old stream's `stop`.
      line?.streamEnded("stream_lost");
      this.#recalled.add(transfer);
      transfer.report(unansweredCause(status));
    }
    return lines.awaits(callSid) ? this.#parts.streams.connect(callOf(callback)) : HANG_UP;
  }

  async #enquire(callId: string): Promise<Finding> {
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
