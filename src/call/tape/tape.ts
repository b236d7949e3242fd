import { BYTES_PER_MS, decodeMulaw } from "../../audio/g711.ts";
import type { Cancel, Clock } from "../../host/clock.ts";
import { hasSecrets } from "../../membrane/conceal.ts";
import { type SoundChunk, soundWriter } from "../../runtime/backlog.ts";
import type { Run } from "../../runtime/run.ts";
import type { CallerListener } from "../line-input.ts";
import { Hush, LOOK_BACK_MS } from "./hush.ts";
import { AgentTrack, CallerTrack } from "./tracks.ts";

export const CHUNK_MS = 5_000;
const FRAME_BYTES = 20 * BYTES_PER_MS;
/** -40 dBFS: above most lines' noise, and below a quiet voice. */
const AUDIBLE = 0.01;

export interface TapeOptions {
  run: Run;
  clock: Clock;
  /** When the line was connected. */
  since: number;
  /** The call has come from another node. */
  resumed: boolean;
  /** The model has noticed a turn that has not ended. */
  callerSpeaking(): boolean;
}

function isAudible(audio: Uint8Array): boolean {
  const energy = decodeMulaw(audio).reduce((sum, sample) => sum + sample * sample, 0);
  return energy > AUDIBLE * AUDIBLE * audio.length;
}

/** Records one call on one node. Audio waits in memory until nothing can still show it to be a secret. */
export class Tape {
  readonly #options: TapeOptions;
  readonly #write: (chunk: SoundChunk) => Promise<void>;
  readonly #caller = new CallerTrack();
  readonly #agent = new AgentTrack();
  readonly #hush: Hush | undefined;
  readonly #unsubscribe: Cancel;
  #cancelTick: Cancel = () => {};
  #writtenTo: number;
  #stored = Promise.resolve();

  constructor(options: TapeOptions) {
    const { run, clock, since, resumed } = options;
    this.#options = options;
    this.#write = soundWriter(run);
    this.#writtenTo = Math.floor(since);
    this.#hush = hasSecrets(run.flow) ? new Hush() : undefined;
    if (resumed) this.#hush?.spoken({ from: since, to: since });
    this.#hush?.follow(run.view, since);
    this.#unsubscribe = run.subscribe(() => this.#hush?.follow(run.view, clock.now()));
    this.#tick();
  }

  /** Resolves once all that has been written is stored, or given up. */
  get stored(): Promise<void> {
    return this.#stored;
  }

  /** Takes down what is passed on to `listener`. */
  before(listener: CallerListener): CallerListener {
    const { clock } = this.#options;
    return {
      audio: (payload) => {
        this.#hear(Buffer.from(payload, "base64"));
        listener.audio(payload);
      },
      key: (key) => {
        this.#caller.add({ audio: new Uint8Array(0), sounding: false, cue: "key" }, clock.now());
        listener.key(key);
      },
      text: (text) => listener.text(text),
    };
  }

  play(audio: Uint8Array): void {
    this.#agent.add(audio, this.#options.clock.now());
  }

  clear(): void {
    this.#agent.clear(this.#options.clock.now());
  }

  /** The stream has ended, whether or not another will come. */
  brokeOff(): void {
    this.#hush?.brokeOff(this.#caller.pieces);
  }

  close(): void {
    this.#cancelTick();
    this.#unsubscribe();
    this.brokeOff();
    this.#writeUpTo(Math.floor(this.#options.clock.now()));
  }

  #hear(all: Uint8Array): void {
    const { clock, callerSpeaking } = this.#options;
    const cue = this.#hush?.asking ? "asked" : undefined;
    for (let at = 0; at < all.length; at += FRAME_BYTES) {
      const audio = all.subarray(at, at + FRAME_BYTES);
      const sounding = this.#hush !== undefined && (callerSpeaking() || isAudible(audio));
      const laterMs = (all.length - at - audio.length) / BYTES_PER_MS;
      this.#caller.add({ audio, sounding, cue }, clock.now() - laterMs);
    }
  }

  #tick(): void {
    const { clock } = this.#options;
    const due = (): number => this.#writtenTo + CHUNK_MS + LOOK_BACK_MS - clock.now();
    while (due() <= 0) this.#writeUpTo(this.#writtenTo + CHUNK_MS);
    this.#cancelTick = clock.after(due(), () => this.#tick());
  }

  #writeUpTo(end: number): void {
    const now = this.#options.clock.now();
    while (this.#writtenTo < end) {
      const [from, to] = [this.#writtenTo, Math.min(end, this.#writtenTo + CHUNK_MS)];
      const hushed = this.#hush?.decide(this.#caller.pieces, from, now) ?? { both: [], caller: [] };
      const [caller, agent] = [this.#caller.take(from, to), this.#agent.take(from, to)];
      for (const it of hushed.caller) caller.silence(it.from, it.to);
      for (const it of hushed.both) agent.silence(it.from, it.to);
      const silenced = hushed.caller
        .map((it) => ({ from: Math.max(from, Math.floor(it.from)), to: Math.min(to, Math.ceil(it.to)) }))
        .filter((it) => it.from < it.to);
      const written = this.#write({ from, to, caller: caller.audio, agent: agent.audio, silenced });
      this.#stored = this.#stored.then(() => written);
      this.#writtenTo = to;
    }
  }
}
