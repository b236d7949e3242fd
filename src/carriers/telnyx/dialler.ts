import type { AnsweredBy, Dial, Dialler } from "../../call/carrier.ts";
import type { Cancel } from "../../host/clock.ts";
import { ConfigError } from "../../host/config-error.ts";
import { Recent } from "../../host/recent.ts";
import type { CarrierServices } from "../carrier.ts";
import { REMEMBERED } from "../lines.ts";
import { ringSeconds } from "../ringing.ts";
import type { TelnyxRest } from "./rest.ts";
import type { TelnyxEvent } from "./webhook.ts";

/** From the verdict "machine". Telnyx reports a greeting's end for certain only when it hears a beep. */
export const GREETING_DEADLINE_MS = 30_000;

export class TelnyxDialler implements Dialler {
  readonly #connectionId: string | undefined;
  readonly #rest: TelnyxRest;
  readonly #services: CarrierServices;
  /** By call: the wait for a greeting's end, or "done". */
  readonly #detections = new Recent<string, Cancel | "done">(REMEMBERED);

  constructor(connectionId: string | undefined, rest: TelnyxRest, services: CarrierServices) {
    this.#connectionId = connectionId;
    this.#rest = rest;
    this.#services = services;
  }

  async dial({ id, to, from, ringMs, detectVoicemail }: Dial): Promise<{ callId: string }> {
    if (!this.#connectionId) {
      throw new ConfigError(
        "TELNYX_CONNECTION_ID is not set. Telnyx places calls through a Call Control application; use its id from the portal.",
      );
    }
    return this.#rest.dial(id, {
      connection_id: this.#connectionId,
      to,
      from,
      timeout_secs: ringSeconds(ringMs),
      // The only mode that knows a fax.
      ...(detectVoicemail && { answering_machine_detection: "premium" }),
    });
  }

  cancel(callId: string): Promise<void> {
    this.stopDetecting(callId);
    return this.#rest.hangUp(callId);
  }

  /** Takes a `call.machine.*` event. */
  async detected({ callId, type, payload: { result } }: TelnyxEvent, dialId: string): Promise<void> {
    const { switchboard, clock, log } = this.#services;
    if (this.#detections.get(callId) === "done") return;
    const report = async (verdict: AnsweredBy): Promise<void> => {
      await switchboard.answeredBy(dialId, verdict);
      this.stopDetecting(callId);
    };
    if (type.endsWith(".greeting.ended") || result === "fax_detected") return report("voicemail");
    if (!type.endsWith(".detection.ended")) return;
    if (result !== "machine") return report(result?.startsWith("human") ? "person" : "unknown");
    if (this.#detections.has(callId)) return;
    const failed = (error: Error): void =>
      log.warn({ callId, error: error.message }, "A verdict was not stored.");
    this.#detections.set(
      callId,
      clock.after(GREETING_DEADLINE_MS, () => void report("voicemail").catch(failed)),
    );
  }

  stopDetecting(callId: string): void {
    const wait = this.#detections.get(callId);
    if (typeof wait === "function") wait();
    this.#detections.set(callId, "done");
  }
}
