import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { systemClock } from "../../../src/host/clock.ts";
import { withDeadline } from "../../../src/host/deadline.ts";
import { holdsWithin } from "../../chaos-run/wait.ts";
import { type CallSetting, LoadCall, type Samples, type TurnKind } from "./call.ts";
import { FRAME_MS, LINE_NOISE, LOUD_NOISE, modelSpeech } from "./sound.ts";
import { Wire } from "./wire.ts";

export interface LoadOptions {
  /** Each call goes round these, one in each cycle. */
  turns?: readonly TurnKind[];
  deltaMs?: number;
  /** The line's noise is too loud to be batched. */
  noisy?: boolean | undefined;
  /** How many times faster than real time. */
  speed?: number;
  /** From the webhook's reply to the stream, and from the bridge's request to the model's handshake. */
  openingMs?: number;
  /** To the model and back. */
  roundTripMs?: number;
}

const USUAL_TURNS: readonly TurnKind[] = ["plain", "plain", "plain", "action"];
export const THINK_MS = 50;
const WAIT_MS = 30_000;
/** Longer than a bridge may keep quiet audio. */
const FLUSH_MS = 2_000;

/** Phones and their models, all in this process, so that a frame's two ends are timed by one clock. */
export class Load implements AsyncDisposable {
  readonly calls: LoadCall[] = [];
  /** How often each thing went wrong. */
  readonly #faults = new Map<string, number>();
  readonly #server: WebSocketServer;
  readonly #setting: CallSetting;
  readonly #openingMs: number;
  readonly #ticker: NodeJS.Timeout;
  #samples: Samples | undefined;

  private constructor({
    turns = USUAL_TURNS,
    deltaMs = FRAME_MS,
    noisy,
    speed = 1,
    openingMs = 0,
    roundTripMs = 0,
  }: LoadOptions) {
    this.#openingMs = openingMs;
    this.#setting = {
      turns,
      noise: noisy ? LOUD_NOISE : LINE_NOISE,
      model: { thinkMs: THINK_MS / speed, speech: modelSpeech(deltaMs), roundTripMs },
      samples: () => this.#samples,
      fault: (what) => void this.#faults.set(what, (this.#faults.get(what) ?? 0) + 1),
    };
    this.#server = new WebSocketServer({
      host: "127.0.0.1",
      port: 0,
      verifyClient: (_, accept) => (openingMs > 0 ? setTimeout(accept, openingMs, true) : accept(true)),
    });
    // Calls are placed one at a time, so a new session is the latest call's.
    this.#server.on("connection", (socket, request) =>
      this.calls.at(-1)?.answer(new Wire(socket, request.socket, "server")),
    );
    const began = performance.now();
    let slot = 0;
    // Each call has its own millisecond of the frame.
    this.#ticker = setInterval(() => {
      for (const due = (performance.now() - began) * speed; slot < due; slot++)
        for (let at = slot % FRAME_MS; at < this.calls.length; at += FRAME_MS) this.calls[at]?.tick();
    }, 1);
  }

  static async start(options: LoadOptions = {}): Promise<Load> {
    const load = new Load(options);
    await once(load.#server, "listening");
    return load;
  }

  get modelUrl(): string {
    return `ws://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1/realtime`;
  }

  get trouble(): string | undefined {
    const faults = [...this.#faults].map(([what, count]) => `${what} (${count})`);
    return faults.length > 0 ? `The load found faults: ${faults.join("; ")}.` : undefined;
  }

  /** Resolves when the bridge has asked the model for a greeting. */
  async place(bridgeUrl: string): Promise<LoadCall> {
    const call = new LoadCall(this.calls.length, this.#setting);
    this.calls.push(call);
    await call.phone.ring(bridgeUrl, this.#openingMs);
    await withDeadline(systemClock, WAIT_MS, "The bridge's first request", call.connected.promise);
    return call;
  }

  async raiseTo(count: number, bridgeUrl: string): Promise<void> {
    while (this.calls.length < count) await this.place(bridgeUrl);
  }

  async sample(during: number | (() => Promise<unknown>)): Promise<Samples> {
    const samples: Samples = { speech: [], noise: [], tools: [], turns: [] };
    this.#samples = samples;
    await (typeof during === "number" ? sleep(during) : during());
    this.#samples = undefined;
    return samples;
  }

  /** Hangs up between turns, once each call has had so many. Throws if audio was lost or anything else went wrong. */
  async finish(turns = 0): Promise<void> {
    const { fault } = this.#setting;
    if (!(await holdsWithin(WAIT_MS, () => this.calls.every(({ turnsTaken }) => turnsTaken >= turns))))
      fault("a turn was never taken");
    for (const call of this.calls) call.talking = false;
    if (!(await holdsWithin(WAIT_MS, () => this.calls.every(({ idle }) => idle))))
      fault("a turn got no answer");
    const calls = this.calls.splice(0);
    if (!(await holdsWithin(FLUSH_MS, () => calls.every(({ delivered }) => delivered))))
      fault("audio was lost");
    for (const call of calls) call.phone.hangUp();
    if (this.trouble) throw new Error(this.trouble);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#ticker);
    for (const call of this.calls.splice(0)) call.phone.hangUp();
    for (const socket of this.#server.clients) socket.terminate();
    await new Promise((resolve) => this.#server.close(resolve));
  }
}
