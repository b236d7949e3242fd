import type { Sound } from "../audio/sound.ts";
import { withoutTrailingSilence } from "../audio/trim.ts";
import type { Locale } from "../core/language.ts";
import type { Clock } from "../host/clock.ts";
import { Recent } from "../host/recent.ts";
import type { CallEvent } from "./call-event.ts";
import type { Line } from "./carrier.ts";
import { Playback, type Playout } from "./playback.ts";
import { type Outlet, type ReplyOutcome, type ReplyProgress, SpokenReply } from "./spoken-reply.ts";
import type { Speaker, VoiceSession } from "./voice-model.ts";

const MAX_REMEMBERED_ITEMS = 256;
/** Made once, as an abort with no reason takes a stack trace. */
const STOPPED = new DOMException("The speech was stopped.", "AbortError");
const EXACT = "exact words ";

type Stoppable = Pick<AbortController, "abort">;

export interface SpeakingOptions {
  line: Pick<Line, "play" | "mark" | "clear">;
  speaker: Speaker;
  clock: Clock;
  /** The language that the call is in now. */
  locale(): Locale;
  emit(event: CallEvent): void;
  /** Playback has started or run out. */
  onChange(): void;
  /** Something other than an interjection is being said. */
  onWords(): void;
}

export interface SayListener {
  /** The caller cut in when so much had played. */
  cut?(playedMs: number): void;
  played?(playout: Playout): void;
}

/** The agent's side of the line: exact words and model replies go in, and a barge-in stops both. */
export class Speaking implements Outlet {
  readonly playback: Playback;
  readonly #options: SpeakingOptions;
  /** What to do if an item is cut off. */
  readonly #onCut = new Recent<string, (playedMs: number) => void>(MAX_REMEMBERED_ITEMS);
  #current: Stoppable | undefined;
  #interjection: AbortController | undefined;
  #lastItem = 0;
  #closed = false;

  constructor(options: SpeakingOptions) {
    this.#options = options;
    this.playback = new Playback(options.line, options.clock, options.onChange, options.onChange);
  }

  /** The caller is hearing a model's own words. */
  get inReply(): boolean {
    return this.playback.current?.startsWith(EXACT) === false;
  }

  /** Resolves once the audio is queued. `shown` is what the transcript gets when it begins. */
  async say(
    text: string,
    listener: SayListener = {},
    { shown = text, trimmed = false, locale = this.#options.locale() } = {},
  ): Promise<void> {
    const { signal } = this.#makeCurrent(new AbortController());
    const itemId = `${EXACT}${++this.#lastItem}`;
    const onCut = (playedMs: number): void => listener.cut?.(playedMs);
    let started = false;
    try {
      const speech = this.#options.speaker.speak(text, signal, { locale });
      for await (const audio of trimmed ? withoutTrailingSilence(speech) : speech) {
        if (signal.aborted) break;
        if (!started && shown) this.#showTranscript(shown);
        if (!started) this.begin(itemId, onCut, true);
        started = true;
        this.write(itemId, audio);
      }
    } catch (error) {
      if (!signal.aborted) {
        this.playback.finish(itemId);
        throw error;
      }
    }
    if (signal.aborted) return void (started || onCut(0));
    // A speaker that gave no sound has still finished, with nothing proved.
    if (!started) this.playback.write(itemId, new Uint8Array(0));
    this.playback.finish(itemId, listener.played);
  }

  /** Fills a silence beside whatever is being waited for, unless that gets there first. */
  async interject(text: string): Promise<boolean> {
    this.#interjection = new AbortController();
    const { signal } = this.#interjection;
    const manner = { locale: this.#options.locale(), urgent: true };
    const parts = await Array.fromAsync(this.#options.speaker.speak(text, signal, manner)).catch(() => []);
    if (signal.aborted || parts.length === 0) return false;
    const itemId = `${EXACT}${++this.#lastItem}`;
    this.#showTranscript(text);
    this.write(itemId, Buffer.concat(parts));
    this.playback.finish(itemId);
    return true;
  }

  reply(session: VoiceSession, progress: ReplyProgress): Promise<ReplyOutcome> {
    return this.#makeCurrent(new SpokenReply(session, this, progress)).run();
  }

  begin(itemId: string, onCut: (playedMs: number) => void, first: boolean): void {
    if (first) this.#options.onWords();
    this.#onCut.set(itemId, onCut);
  }

  write(itemId: string, audio: Sound): void {
    this.#stopInterjection();
    const wasSounding = this.playback.sounding;
    this.playback.write(itemId, audio);
    if (!wasSounding) this.#options.onChange();
  }

  finish(itemId: string, transcript = ""): void {
    this.playback.finish(itemId);
    if (transcript) this.#showTranscript(transcript);
  }

  /** Whether anything was cut off. */
  interrupt(): boolean {
    this.#current?.abort(STOPPED);
    this.#stopInterjection();
    const cuts = this.playback.interrupt();
    for (const { itemId, playedMs } of cuts) this.#onCut.get(itemId)?.(playedMs);
    this.#onCut.clear();
    return cuts.length > 0;
  }

  close(): void {
    this.#closed = true;
    this.#current?.abort(STOPPED);
    this.#stopInterjection();
    this.playback.close();
  }

  #makeCurrent<T extends Stoppable>(speech: T): T {
    this.#current = speech;
    if (this.#closed) speech.abort(STOPPED);
    return speech;
  }

  #stopInterjection(): void {
    this.#interjection?.abort(STOPPED);
    this.#interjection = undefined;
  }

  #showTranscript(text: string): void {
    this.#options.emit({ type: "transcript", from: "agent", via: "speech", text });
  }
}
