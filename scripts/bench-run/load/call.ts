import { MULAW_SILENCE } from "../../../src/audio/g711.ts";
import { PAUSE_MS } from "../bridges/contract.ts";
import { Model, type ModelManner } from "./model.ts";
import { Phone } from "./phone.ts";
import { CALLER_SPEECH, FRAME_MS, LINE_NOISE, type Piece } from "./sound.ts";
import { Track } from "./track.ts";
import type { Wire } from "./wire.ts";

/** `say`: an action that leads to exact words. `keypad`: the code that those words ask for. */
export type TurnKind = "plain" | "action" | "say" | "keypad";

export interface Turn {
  kind: TurnKind;
  responses: number;
  /** From the end of the caller's pause to the first audio at the phone, less the model's own delay. */
  addedMs: number;
}

/** All times are in milliseconds. */
export interface Samples {
  speech: number[];
  noise: number[];
  tools: number[];
  turns: Turn[];
}

export interface CallSetting {
  turns: readonly TurnKind[];
  /** A cycle of it. */
  noise: readonly Piece[];
  model: ModelManner;
  samples(): Samples | undefined;
  fault(what: string): void;
}

/** What a frame means to voice detection, which here knows the script. */
type Cue = "noise" | "speech" | "onset" | "end";

const ACTIONS: Partial<Record<TurnKind, string>> = { action: "NEXT", say: "ASK_FOR_CODE" };
const CYCLE_FRAMES = LINE_NOISE.length;
const TURN_FRAMES = CALLER_SPEECH.length + PAUSE_MS / FRAME_MS;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** Both ends of one call through a bridge, on one clock. */
export class LoadCall {
  readonly phone: Phone;
  /** When the first audio reached the phone. */
  readonly greeted = Promise.withResolvers<number>();
  readonly connected = Promise.withResolvers<void>();
  /** While this is false, the caller begins no turn. */
  talking = true;
  turnsTaken = 0;
  readonly #setting: CallSetting;
  readonly #index: number;
  readonly #toModel = new Track<Cue>((cue, sentAt, now) => this.#cued(cue, sentAt, now));
  readonly #toPhone = new Track<void>((_, sentAt, now) => this.#setting.samples()?.speech.push(now - sentAt));
  #model: Model | undefined;
  #live = false;
  #position: number;
  #heardMs = 0;
  #speaking = false;
  #kind: TurnKind | undefined;
  #turn: { responses: number; thoughtMs: number; endedAt: number } | undefined;

  constructor(index: number, setting: CallSetting) {
    this.#index = index;
    this.#setting = setting;
    // Any number of calls are spread evenly over the cycle.
    this.#position = Math.floor(((index * GOLDEN) % 1) * CYCLE_FRAMES);
    this.phone = new Phone({ heard: (audio, now) => this.#played(audio, now), fault: setting.fault });
  }

  /** Nobody is speaking, and no answer is owed. */
  get idle(): boolean {
    return !this.#turn && !this.#model?.responding && this.#toPhone.empty && !this.phone.playing;
  }

  /** All that was sent has come out of the bridge. */
  get delivered(): boolean {
    return this.#toModel.empty && this.#toPhone.empty;
  }

  answer(wire: Wire): void {
    const { fault, samples, model } = this.#setting;
    if (this.#model) fault("a call had a second model session");
    this.#model = new Model(wire, model, {
      heard: (audio, now) => {
        // A bridge that has stalled in mid-turn makes up some silence, so that the turn can end.
        if (!audio.every((byte) => byte === MULAW_SILENCE) && !this.#toModel.received(audio, now))
          fault("the caller's audio was changed");
      },
      responding: () => this.#responding(),
      thought: (ms) => {
        if (this.#turn) this.#turn.thoughtMs += ms;
      },
      saying: (piece) => this.#toPhone.sending(piece),
      toolAnswered: (ms) => samples()?.tools.push(ms),
      fault,
    });
  }

  /** One frame's worth of time. A bridge that is behind loses the caller's turn in that cycle. */
  tick(): void {
    if (!this.#live) return;
    const at = this.#position;
    this.#position = (at + 1) % CYCLE_FRAMES;
    if (at === 0 && this.talking && this.idle) this.#beginTurn();
    this.#speaking &&= at < TURN_FRAMES;
    const piece = ((this.#speaking && CALLER_SPEECH[at]) || this.#setting.noise[at]) as Piece;
    const cue = at === 1 ? "onset" : at === TURN_FRAMES - 1 ? "end" : "speech";
    this.#toModel.sending(piece, this.#speaking ? cue : "noise");
    this.phone.send(piece);
    this.#model?.tick();
  }

  #beginTurn(): void {
    const { turns } = this.#setting;
    // A script that needs no order begins at a different place in each call.
    const offset = turns.includes("keypad") ? 0 : this.#index;
    this.#kind = turns[(offset + this.turnsTaken++) % turns.length];
    this.#turn = { responses: 0, thoughtMs: 0, endedAt: performance.now() };
    this.#speaking = this.#kind !== "keypad";
    if (!this.#speaking) this.phone.press("4321");
  }

  #cued(cue: Cue, sentAt: number, now: number): void {
    this.#heardMs += FRAME_MS;
    this.#setting.samples()?.[cue === "noise" ? "noise" : "speech"].push(now - sentAt);
    if (cue === "onset") this.#model?.speechStarted(this.#heardMs - 2 * FRAME_MS);
    if (cue !== "end" || !this.#turn) return;
    this.#turn.endedAt = sentAt;
    this.#model?.speechStopped(this.#heardMs);
  }

  #responding(): string | undefined {
    // The SDK's bridge drops what comes before its session is open, so the line is silent until the greeting.
    this.#live = true;
    this.connected.resolve();
    return this.#turn && this.#kind && this.#turn.responses++ === 0 ? ACTIONS[this.#kind] : undefined;
  }

  #played(audio: Buffer, now: number): void {
    const [turn, kind] = [this.#turn, this.#kind];
    this.#turn = undefined;
    this.greeted.resolve(now);
    if (turn && kind) {
      const addedMs = now - turn.endedAt - turn.thoughtMs;
      this.#setting.samples()?.turns.push({ kind, responses: turn.responses, addedMs });
    }
    if (kind !== "say" && !this.#toPhone.received(audio, now))
      this.#setting.fault("the model's audio was changed");
  }
}
