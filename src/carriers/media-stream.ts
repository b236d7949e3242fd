import { upgradeWebSocket } from "@hono/node-server";
import type { Context } from "hono";
import type { WebSocket } from "ws";
import { alawToMulaw } from "../audio/g711.ts";
import type { CallDetails, Line, LineEnd, LineListener } from "../call/carrier.ts";
import type { Cancel } from "../host/clock.ts";
import type { CarrierServices } from "./carrier.ts";
import { FrameOrder } from "./frame-order.ts";
import { type Frame, parseFrame } from "./frames.ts";

export const MAX_FRAME_BYTES = 64 * 1024;
export const START_DEADLINE_MS = 5_000;
export const MAX_MALFORMED_FRAMES = 20;
// About seven minutes of audio, which is more than playback ever queues.
const MAX_UNSENT_BYTES = 5 * 1024 * 1024;
const POLICY_VIOLATION = 1008;

export interface Admission {
  details: CallDetails;
  /** The inbound codec: "PCMU", "PCMA", or the name of one that is not supported. */
  codec: string;
  /** Fields that go into every frame sent. */
  envelope?: object;
}

/** What one carrier's stream does differently. */
export interface Dialect {
  /** Checks the `start` frame. Gives nothing when it does not belong to the call that the token is for. */
  admit(start: unknown): Admission | undefined;
  /** Ends the phone call itself. */
  endCall(callId: string): Promise<void>;
  /** It has a screen and a keyboard. */
  screen?: boolean;
}

export function acceptStream(
  c: Context,
  dialect: Dialect,
  services: CarrierServices,
): Promise<Response> | Response {
  if (c.req.header("upgrade")?.toLowerCase() !== "websocket")
    return c.text("This route is a WebSocket.\n", 426);
  return upgradeWebSocket(c, {
    onOpen: (_, { raw }) => void new MediaStream(raw as WebSocket, dialect, services),
  });
}

/** One carrier socket, from its first frame to its close. */
class MediaStream {
  readonly #socket: WebSocket;
  readonly #dialect: Dialect;
  readonly #services: CarrierServices;
  readonly #order: FrameOrder;
  readonly #cancelDeadline: Cancel;
  #call: (Admission & { listener: LineListener }) | undefined;
  #malformed = 0;
  #closed = false;

  constructor(socket: WebSocket, dialect: Dialect, services: CarrierServices) {
    this.#socket = socket;
    this.#dialect = dialect;
    this.#services = services;
    this.#order = new FrameOrder(services.clock, (payload) => this.#audio(payload));
    this.#cancelDeadline = services.clock.after(START_DEADLINE_MS, () =>
      this.#refuse("No start frame came."),
    );
    socket.on("message", (data, binary) => {
      if (this.#closed) return;
      try {
        this.#take(binary ? { event: "malformed", fault: "binary" } : parseFrame(data.toString()));
      } catch (error) {
        services.log.error(
          { callId: this.#call?.details.callId, err: error },
          "A frame could not be handled.",
        );
        this.#refuse("Server error.");
      }
    });
    // ws has closed the socket by now, with its own code for an oversized frame or broken UTF-8.
    socket.on("error", (error) => this.#refuse(error.message));
    socket.on("close", () => this.#end("stream_lost"));
  }

  #take(frame: Frame): void {
    const listener = this.#call?.listener;
    if (frame.event === "other") return;
    if (!listener) {
      if (frame.event === "start") this.#start(frame);
      else this.#refuse("The first frame must be start.");
      return;
    }
    const { log } = this.#services;
    const callId = this.#call?.details.callId;
    switch (frame.event) {
      case "media": {
        const { chunk, payload, track } = frame.media;
        if (track?.startsWith("outbound")) break;
        if (chunk === undefined) this.#audio(payload);
        else this.#order.push(chunk, payload);
        break;
      }
      case "mark":
        listener.mark(frame.mark.name);
        break;
      case "dtmf":
        if (/[0-9*#]/.test(frame.dtmf.digit)) listener.key(frame.dtmf.digit);
        break;
      case "text":
        if (this.#dialect.screen) listener.text(frame.text);
        break;
      case "start":
        this.#order.reset();
        break;
      case "stop":
        this.#end("caller_hung_up");
        break;
      case "error":
      case "malformed":
        log.warn(
          { callId, fault: frame.event === "error" ? frame.payload : frame.fault },
          "A frame was refused.",
        );
        if (++this.#malformed >= MAX_MALFORMED_FRAMES) this.#refuse("Too many malformed frames.");
        break;
    }
  }

  #start(frame: unknown): void {
    this.#cancelDeadline();
    const admission = this.#dialect.admit(frame);
    if (!admission) {
      this.#refuse("The start frame does not match a valid token.");
      return;
    }
    const line = this.#line(admission);
    if (admission.codec !== "PCMU" && admission.codec !== "PCMA") {
      this.#refuse(`The codec ${admission.codec.slice(0, 40)} is not supported. Use PCMU or PCMA.`);
      void line.hangUp();
      return;
    }
    const listener = this.#services.switchboard.connect(line);
    if (listener) this.#call = { ...admission, listener };
    else this.#closed = true;
  }

  #line({ details, envelope }: Admission): Line {
    const send = (frame: object): void => {
      if (this.#closed) return;
      if (this.#socket.bufferedAmount > MAX_UNSENT_BYTES) this.#refuse("The peer has stopped reading.");
      else this.#socket.send(JSON.stringify({ ...frame, ...envelope }));
    };
    const close = (): void => this.#close(1000, "");
    return {
      details,
      play: (audio) => send({ event: "media", media: { payload: Buffer.from(audio).toString("base64") } }),
      mark: (name) => send({ event: "mark", mark: { name } }),
      clear: () => send({ event: "clear" }),
      ...(this.#dialect.screen && { show: (show) => send({ event: "show", show }) }),
      close,
      hangUp: () =>
        this.#dialect
          .endCall(details.callId)
          .catch((error: Error) =>
            this.#services.log.error({ callId: details.callId, error: error.message }, "Could not hang up."),
          )
          .finally(close),
    };
  }

  #audio(payload: string): void {
    if (!this.#call || payload === "") return;
    const { codec, listener } = this.#call;
    listener.audio(
      codec === "PCMU"
        ? payload
        : Buffer.from(alawToMulaw(Buffer.from(payload, "base64"))).toString("base64"),
    );
  }

  #refuse(why: string): void {
    if (!this.#closed)
      this.#services.log.warn({ callId: this.#call?.details.callId, why }, "Closed a stream.");
    // A close frame's reason is at most 123 bytes.
    this.#close(POLICY_VIOLATION, why.replace(/[^ -~]/g, "?").slice(0, 123));
    // A close can be asked for from within playback, which must finish its step first.
    queueMicrotask(() => this.#end("stream_lost"));
  }

  #end(cause: LineEnd): void {
    this.#close(1000, "");
    this.#call?.listener.ended(cause);
  }

  #close(code: number, reason: string): void {
    this.#closed = true;
    this.#cancelDeadline();
    this.#order.reset();
    this.#socket.close(code, reason);
  }
}
