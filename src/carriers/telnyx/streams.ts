import { z } from "zod";
import { Recent } from "../../host/recent.ts";
import type { CarrierServices } from "../carrier.ts";
import { type Admit, MAX_RETURNS } from "../dialect.ts";
import { type Lines, REMEMBERED } from "../lines.ts";
import type { StreamTokens } from "../stream-token.ts";
import type { TelnyxRest } from "./rest.ts";
import type { TelnyxEvent } from "./webhook.ts";

/** How long our own socket is given to say whether a stream ended with a `stop` or just dropped. */
export const SOCKET_LAG_MS = 1_000;

const startFrame = z.object({
  start: z.object({
    call_control_id: z.string(),
    from: z.string().nullish(),
    to: z.string().nullish(),
    media_format: z.object({ encoding: z.string() }),
  }),
});

/** Asks for streams, knows them again, and replaces those that are lost. */
export class TelnyxStreams {
  readonly #url: string;
  readonly #tokens: StreamTokens;
  readonly #rest: TelnyxRest;
  readonly #services: CarrierServices;
  /** The serial of the latest stream asked for, on calls that have had more than one. */
  readonly #latest = new Recent<string, number>(REMEMBERED);

  constructor(url: string, tokens: StreamTokens, rest: TelnyxRest, services: CarrierServices) {
    this.#url = url;
    this.#tokens = tokens;
    this.#rest = rest;
    this.#services = services;
  }

  /** The answer command has no field for a token, so it goes in the URL. */
  url(call: string, dial = "", serial = 0): string {
    const token = this.#tokens.issue(call, dial, String(serial));
    const query = { call, token, ...(dial && { dial }), ...(serial > 0 && { serial: String(serial) }) };
    return `${this.#url}?${new URLSearchParams(query)}`;
  }

  /** Gives nothing unless the query holds a good token. */
  admitter({
    call = "",
    token = "",
    dial = "",
    serial = "0",
  }: Record<string, string | undefined>): Admit | undefined {
    if (!this.#tokens.opens(token, call, dial, serial)) return undefined;
    return (frame) => {
      const start = startFrame.safeParse(frame).data?.start;
      if (start?.call_control_id !== call) return undefined;
      return {
        details: { carrier: "telnyx", callId: call, from: start.from ?? "", to: start.to ?? "" },
        dialId: dial || undefined,
        codec: start.media_format.encoding,
        serial: Number(serial),
        mayReturn: Number(serial) < MAX_RETURNS,
      };
    };
  }

  /** Gives false if the call is over, or has had all the streams that it may. */
  async restart(callId: string, dial: string | undefined): Promise<boolean> {
    const serial = (this.#latest.get(callId) ?? 0) + 1;
    if (serial > MAX_RETURNS) return false;
    this.#latest.set(callId, serial);
    return this.#rest.startStream(callId, this.url(callId, dial, serial), serial);
  }

  /** `streaming.stopped` or `streaming.failed`. Telnyx keeps such a call up, in silence. */
  async lost({ callId, payload }: TelnyxEvent, dial: string | undefined, lines: Lines): Promise<void> {
    const url = URL.parse(payload.stream_url ?? payload.stream_params?.stream_url ?? "");
    const latest = (): number => this.#latest.get(callId) ?? 0;
    const serial = url ? Number(url.searchParams.get("serial")) : latest();
    if (serial < latest()) return;
    await this.#socketEnded(callId, lines);
    if (serial < latest() || lines.hasDeparted(callId)) return;
    // A transfer that fails asks for its own stream, and one that is answered needs none.
    const line = lines.get(callId);
    if (line?.pendingTransfer && line.call.serial === serial) return;
    const next = await lines.after(callId, serial);
    if (next === "replaced" || serial < latest()) return;
    this.#latest.set(callId, serial);
    const awaited = next === "wanted";
    const spent = latest() >= MAX_RETURNS;
    let restarted = false;
    // Otherwise it is our own hang-up that Telnyx will report.
    let mayBeOver = false;
    try {
      restarted = awaited && (await this.restart(callId, dial));
      mayBeOver = !awaited || !spent;
    } finally {
      // Telnyx may have reconnected by itself meanwhile, and refused the command for that reason.
      if (!restarted && !lines.get(callId)?.streaming) {
        await (mayBeOver ? this.#rest.hangUp(callId) : lines.giveUp(callId));
      }
    }
  }

  async #socketEnded(callId: string, lines: Lines): Promise<void> {
    const line = lines.get(callId);
    if (!line?.streaming) return;
    // A socket whose far end has vanished never closes by itself.
    const cancel = this.#services.clock.after(SOCKET_LAG_MS, () => line.streamEnded("stream_lost", true));
    await line.streamClosed;
    cancel();
  }
}
