import { BYTES_PER_MS } from "../../audio/g711.ts";
import { keep } from "../strict/bounded.ts";
import type { Dialect, ServerFrame } from "./dialect.ts";
import type { Exchange } from "./exchange.ts";
import { Line } from "./line.ts";
import type { MediaStream, StreamListener } from "./media-stream.ts";
import type { DialOptions, SimulatedCall, SimulatedMark } from "./types.ts";

/** What the vendor's signalling does about the caller's acts. */
interface Signals {
  pressed(digit: string): Promise<void>;
  hungUp(): Promise<void>;
}

/** The caller's side of a call, which is the same on every carrier. */
export class PhoneCall implements SimulatedCall {
  readonly id: string;
  endedBy: "caller" | "server" | undefined;
  readonly announcements: SimulatedCall["announcements"] = [];
  clears = 0;
  streams = 0;
  dropped = false;
  stream: MediaStream | undefined;
  readonly #exchange: Exchange;
  readonly #options: DialOptions;
  readonly #signals: Signals;
  readonly #line: Line;

  constructor(id: string, exchange: Exchange, options: DialOptions, signals: Signals) {
    this.id = id;
    this.#exchange = exchange;
    this.#options = options;
    this.#signals = signals;
    this.#line = new Line((name) => {
      if (!options.neverEchoMarks) this.stream?.send(this.stream.dialect.mark(name));
    });
  }

  get status(): "in-progress" | "completed" {
    return this.endedBy ? "completed" : "in-progress";
  }

  get ended(): Promise<void> {
    return this.until(() => this.status === "completed", "the call to end");
  }

  get streamClosed(): Promise<{ code: number }> {
    return this.stream?.closed() ?? Promise.reject(new Error("This call never had a stream."));
  }

  get playing(): boolean {
    return this.#line.playback.waiting > 0;
  }

  get playedMs(): number {
    return this.#line.playback.played / BYTES_PER_MS;
  }

  get marks(): SimulatedMark[] {
    return this.#line.playback.marks;
  }

  async speak(mulaw: Uint8Array): Promise<void> {
    const { speech } = this.#line;
    if (!speech.add(mulaw)) throw new RangeError("At most ten minutes of speech can wait to be sent.");
    const end = speech.played + speech.waiting;
    await this.#exchange.watch.until(
      () => this.status === "completed" || (speech.played >= end && !this.stream?.holding),
      "the caller's speech to be sent (a fake clock must be advanced)",
      speech.waiting / BYTES_PER_MS / this.#exchange.speed,
    );
  }

  async press(keys: string): Promise<void> {
    if (!/^[0-9*#A-D]*$/.test(keys)) throw new RangeError("A keypad has only 0-9, *, # and A-D.");
    for (const digit of keys) {
      if (this.endedBy) return;
      this.stream?.send(this.stream.dialect.dtmf(digit));
      await this.#signals.pressed(digit);
    }
  }

  async hangUp(): Promise<void> {
    await this.#signals.hungUp();
    await this.stream?.closed();
  }

  heard(): Uint8Array {
    return this.#line.heard.read();
  }

  recording(): { caller: Uint8Array; agent: Uint8Array } {
    return { caller: this.#line.caller.read(), agent: this.#line.agent.read() };
  }

  dropStream(): void {
    this.dropped = true;
    this.stream?.drop();
  }

  sendRaw(data: string | Uint8Array): void {
    if (!this.stream?.open) throw new Error("The stream is not open.");
    this.stream.sendRaw(data);
  }

  until(predicate: () => boolean, what: string): Promise<void> {
    return this.#exchange.watch.until(predicate, what);
  }

  announce(text: string, language: string): void {
    keep(this.announcements, { text, language });
    this.#exchange.watch.changed();
  }

  /** Makes a new socket the call's stream. */
  attach(open: (listener: StreamListener) => MediaStream, opened: () => void, closed: () => void): void {
    const { clock, speed, watch } = this.#exchange;
    this.#line.playback.clear();
    const stream = open({
      opened: () => {
        this.streams++;
        this.#line.start(clock, speed, (frame) => {
          this.stream?.carry(frame, this.#options);
          watch.changed();
        });
        opened();
      },
      message: (data, binary) => {
        // Frames that were in flight when the call ended are nobody's fault.
        if (this.endedBy || this.stream !== stream) return;
        const frame: ServerFrame = binary
          ? { event: "fault", kind: "frame", detail: "it is binary, not text" }
          : stream.dialect.read(data.toString());
        this.#receive(frame, stream.dialect);
      },
      closed: () => {
        if (this.stream !== stream) return;
        this.#line.playback.clear();
        closed();
      },
    });
    this.stream = stream;
  }

  end(by: "caller" | "server"): void {
    this.endedBy = by;
    this.#line.stop();
    this.stream?.stop();
    this.#line.playback.clear();
    this.#exchange.watch.changed();
  }

  #receive(frame: ServerFrame, dialect: Dialect): void {
    const { playback } = this.#line;
    const { watch } = this.#exchange;
    if (frame.event === "fault") {
      if (dialect.error) this.stream?.send(dialect.error(frame.kind, frame.detail));
      watch.violation(`Bad stream frame: ${frame.detail}.`);
    } else if (frame.event === "clear") {
      this.clears++;
      playback.clear();
    } else if (!(frame.event === "mark" ? playback.mark(frame.name) : playback.add(frame.audio))) {
      watch.violation(`The playback buffer is full, so a ${frame.event} frame was lost.`);
    }
  }
}
