import type { Duplex } from "node:stream";
import { upgradeWebSocket } from "@hono/node-server";
import type { Context } from "hono";
import type { WebSocket } from "ws";
import { alawToMulaw } from "../audio/g711.ts";
import type { LineEnd, LineListener } from "../call/carrier.ts";
import type { Cancel } from "../host/clock.ts";
import { asciiJson } from "../host/websocket/ascii-json.ts";
import { Shortcut, type TextListener } from "../host/websocket/shortcut.ts";
import type { CarrierServices } from "./carrier.ts";
import type { Admission, Admit } from "./dialect.ts";
import { FrameOrder } from "./frame-order.ts";
import { type Frame, parseFrame } from "./frames.ts";
import type { Lines } from "./lines.ts";
import { StreamRate } from "./stream-rate.ts";

export const MAX_FRAME_BYTES = 64 * 1024;
export const START_DEADLINE_MS = 5_000;
export const MAX_MALFORMED_FRAMES = 20;
// About seven minutes of audio, which is more than playback ever queues.
const MAX_UNSENT_BYTES = 5 * 1024 * 1024;
const POLICY_VIOLATION = 1008;

export function acceptStream(
  c: Context,
  admit: Admit,
  lines: Lines,
  services: CarrierServices,
): Promise<Response> | Response {
  if (c.req.header("upgrade")?.toLowerCase() !== "websocket")
    return c.text("This route is a WebSocket.\n", 426);
  return upgradeWebSocket(c, {
    onOpen: (_, { raw }) =>
      void new MediaStream(raw as WebSocket, c.env.incoming.socket, admit, lines, services),
  });
}

export interface StreamListener extends Pick<LineListener, "audio" | "key" | "text" | "audioLost"> {
  markEchoed(name: string): void;
  /** `dropped`: the socket closed by itself. */
  ended(stream: MediaStream, cause: LineEnd, dropped: boolean): void;
}

/** One carrier socket, from its first frame to its close. */
export class MediaStream implements TextListener {
  listener: StreamListener | undefined;
  readonly #closing = Promise.withResolvers<void>();
  /** The listener has been told of the end by the time that this is seen to resolve. */
  readonly closed: Promise<void> = this.#closing.promise;
  readonly #socket: WebSocket;
  readonly #admit: Admit;
  readonly #lines: Lines;
  readonly #services: CarrierServices;
  readonly #order: FrameOrder;
  readonly #rate: StreamRate;
  readonly #shortcut: Shortcut;
  readonly #cancelDeadline: Cancel;
  #call: Admission | undefined;
  /** A media frame up to its audio, written once, and in ASCII. */
  #mediaHead = "";
  #alaw = false;
  #malformed = 0;
  #closed = false;

  constructor(socket: WebSocket, tcp: Duplex, admit: Admit, lines: Lines, services: CarrierServices) {
    this.#socket = socket;
    this.#admit = admit;
    this.#lines = lines;
    this.#services = services;
    this.#order = new FrameOrder(services.clock, (payload) => this.#audio(payload));
    const unstarted = (): void => this.#refuse("No start frame came.");
    const waits = [services.clock.after(START_DEADLINE_MS, unstarted), lines.lobby.enter(unstarted)];
    this.#cancelDeadline = () => {
      for (const cancel of waits) cancel();
    };
    this.#rate = new StreamRate(services.clock);
    this.#shortcut = new Shortcut(socket, "server");
    this.#shortcut.listener = this;
    this.#shortcut.attach(tcp);
    socket.on("message", (data: Buffer, binary) =>
      this.#receive(data.length, binary ? undefined : data.toString()),
    );
    // ws has closed the socket by now, with its own code for an oversized frame or broken UTF-8.
    socket.on("error", (error) => this.#refuse(error.message));
    socket.on("close", () => this.#end("stream_lost", !this.#closed));
  }

  send(frame: object): void {
    this.#write(asciiJson(frame));
  }

  play(payload: string): void {
    this.#write(`${this.#mediaHead},"media":{"payload":"${payload}"}}`);
  }

  close(): void {
    this.#close(1000, "");
    this.#closing.resolve();
  }

  receive(text: string): void {
    this.#receive(text.length, text);
  }

  #write(ascii: string): void {
    if (!this.#closed && !this.#shortcut.send(ascii) && this.#socket.bufferedAmount > MAX_UNSENT_BYTES)
      this.#refuse("The peer has stopped reading.");
  }

  /** A binary frame has no text. */
  #receive(bytes: number, text: string | undefined): void {
    if (this.#closed) {
      // A peer that ignores the close would be read for 30 s more.
      if (this.#rate.overrun(bytes)) this.#socket.terminate();
      return;
    }
    try {
      const frame: Frame = text === undefined ? { event: "malformed", fault: "binary" } : parseFrame(text);
      const flood = this.#rate.overrun(bytes, frame);
      if (flood) this.#refuse(flood);
      else this.#take(frame);
    } catch (error) {
      this.#services.log.error(
        { callId: this.#call?.details.callId, err: error },
        "A frame could not be handled.",
      );
      this.#refuse("Server error.");
    }
  }

  #take(frame: Frame): void {
    const { listener } = this;
    if (frame.event === "other") return;
    if (!listener) {
      if (frame.event === "start") this.#start(frame);
      else this.#refuse("The first frame must be start.");
      return;
    }
    switch (frame.event) {
      case "media": {
        const { chunk, payload, track } = frame.media;
        if (track?.startsWith("outbound")) break;
        if (chunk === undefined || this.#order.admits(chunk, payload)) this.#audio(payload);
        break;
      }
      case "mark":
        listener.markEchoed(frame.mark.name);
        break;
      case "dtmf":
        if (/[0-9*#]/.test(frame.dtmf.digit)) listener.key(frame.dtmf.digit);
        break;
      case "text":
        listener.text(frame.text);
        break;
      case "start":
        // The carrier has reconnected, and what it had queued went with the old connection.
        this.#order.reset();
        listener.audioLost();
        break;
      case "stop":
        this.#end("caller_hung_up");
        break;
      case "error":
      case "malformed":
        this.#services.log.warn(
          {
            callId: this.#call?.details.callId,
            fault: frame.event === "error" ? frame.payload : frame.fault,
          },
          "A frame was refused.",
        );
        if (frame.event === "error") listener.audioLost();
        if (++this.#malformed >= MAX_MALFORMED_FRAMES) this.#refuse("Too many malformed frames.");
        break;
    }
  }

  #start(frame: unknown): void {
    this.#cancelDeadline();
    const call = this.#admit(frame);
    if (!call) {
      this.#refuse("The start frame does not match a valid token.");
    } else if (call.codec !== "PCMU" && call.codec !== "PCMA") {
      this.#refuse(`The codec ${call.codec.slice(0, 40)} is not supported. Use PCMU or PCMA.`);
      void this.#lines.hangUp(call);
    } else {
      this.#call = call;
      this.#alaw = call.codec === "PCMA";
      this.#mediaHead = asciiJson({ event: "media", ...call.envelope }).slice(0, -1);
      this.#lines.attach(this, call);
    }
  }

  #audio(payload: string): void {
    if (payload === "") return;
    this.listener?.audio(
      this.#alaw ? Buffer.from(alawToMulaw(Buffer.from(payload, "base64"))).toString("base64") : payload,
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

  #end(cause: LineEnd, dropped = false): void {
    this.close();
    this.listener?.ended(this, cause, dropped);
  }

  #close(code: number, reason: string): void {
    this.#closed = true;
    this.#cancelDeadline();
    this.#order.reset();
    this.#socket.close(code, reason);
  }
}
