import { z } from "zod";
import type { CarrierServices } from "../carrier.ts";
import { type Admit, MAX_RETURNS } from "../dialect.ts";
import type { CarrierLine } from "../line.ts";
import type { Lines } from "../lines.ts";
import { mayPass } from "../requests.ts";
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

  /** Gives false if the call is over, or has had all the streams that it may. Each serial is asked for once. */
  async start(callId: string, dial: string | undefined, serial: number): Promise<boolean> {
    if (serial > MAX_RETURNS) return false;
    return this.#rest.startStream(callId, this.url(callId, dial, serial), dial, serial);
  }

  /** `streaming.stopped` or `streaming.failed`, at any node. Telnyx keeps such a call up, in silence. */
  async lost({ callId, payload, state }: TelnyxEvent, lines: Lines): Promise<void> {
    if (state?.role !== "call") return;
    const url = URL.parse(payload.stream_url ?? payload.stream_params?.stream_url ?? "");
    const serial = url ? Number(url.searchParams.get("serial")) : (state.serial ?? 0);
    await this.#socketEnded(lines.get(callId), serial);
    const line = lines.get(callId);
    // Telnyx has reconnected by itself, or this is late news.
    if (line?.streaming && line.serial >= serial) return;
    const next = await lines.after(callId, serial);
    if (next === "over") return this.#rest.hangUp(callId);
    if (next !== "wanted" && next !== "unstarted") return;
    if (serial >= MAX_RETURNS) return lines.giveUp(callId);
    const taken = await this.tryStart(callId, state.dial, serial + 1);
    if (!taken && next === "unstarted") await lines.giveUp(callId);
  }

  /** False if Telnyx refuses, as it also does when it has reconnected by itself. So a run's grace decides. */
  async tryStart(callId: string, dial: string | undefined, serial: number): Promise<boolean> {
    try {
      await this.start(callId, dial, serial);
      return true;
    } catch (error) {
      if (mayPass(error)) throw error;
      this.#services.log.warn({ callId, error: (error as Error).message }, "Telnyx refused a new stream.");
      return false;
    }
  }

  async #socketEnded(line: CarrierLine | undefined, serial: number): Promise<void> {
    if (!line?.streaming || line.serial > serial) return;
    // A socket whose far end has vanished never closes by itself.
    const cancel = this.#services.clock.after(SOCKET_LAG_MS, () => line.streamEnded("stream_lost", true));
    await line.streamClosed;
    cancel();
  }
}
