import type { Clock } from "../host/clock.ts";
import { Recent } from "../host/recent.ts";
import type { CallEvent } from "./call-event.ts";
import type { Line } from "./carrier.ts";
import { Playback } from "./playback.ts";
import type { ReplyListener, Speaker, ToolCall, VoiceSession } from "./voice-model.ts";

const MAX_REMEMBERED_ITEMS = 64;

export interface SpeakingOptions {
  line: Line;
  speaker: Speaker;
  clock: Clock;
  emit(event: CallEvent): void;
  /** Playback has started or run out. */
  onChange(): void;
}

export interface SpokenReply {
  calls: ToolCall[];
  spoke: boolean;
  interrupted: boolean;
}

/** The agent's side of the line: exact words and model replies go in, and a barge-in stops both. */
export class Speaking {
  readonly playback: Playback;
  readonly #options: SpeakingOptions;
  /** What to do if an item is cut off. */
  readonly #onCut = new Recent<string, (playedMs: number) => void>(MAX_REMEMBERED_ITEMS);
  #current: AbortController | undefined;
  #lastItem = 0;

  constructor(options: SpeakingOptions) {
    this.#options = options;
    this.playback = new Playback(options.line, options.clock, options.onChange);
  }

  /** Resolves once the audio is queued. `onCut` hears how much had played if the caller cuts in. */
  async say(text: string, onCut: (playedMs: number) => void = () => {}): Promise<void> {
    const { signal } = this.#begin();
    const itemId = `say-${++this.#lastItem}`;
    let started = false;
    try {
      for await (const audio of this.#options.speaker.speak(text, signal)) {
        if (signal.aborted) break;
        if (!started) this.#showTranscript(text);
        started = true;
        this.#write(itemId, audio, onCut);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.playback.finish(itemId);
    }
    if (signal.aborted && !started) onCut(0);
  }

  /** `onUnheard` is called if the caller cuts in before any of the reply has played. */
  async reply(session: VoiceSession, onUnheard: () => void): Promise<SpokenReply> {
    const { signal } = this.#begin();
    const items = new Set<string>();
    const late = new Set<string>();
    const onAbort = (): void => void (items.size === 0 && onUnheard());
    signal.addEventListener("abort", onAbort);
    const listener: ReplyListener = {
      audio: (itemId, audio) => {
        if (signal.aborted) {
          if (!items.has(itemId)) late.add(itemId);
          return;
        }
        const [first] = items.add(itemId);
        this.#write(itemId, audio, (playedMs) => {
          session.truncate(itemId, playedMs);
          if (itemId === first && playedMs === 0) onUnheard();
        });
      },
      itemDone: (itemId, transcript) => {
        this.playback.finish(itemId);
        if (items.has(itemId) && transcript) this.#showTranscript(transcript);
      },
    };
    try {
      const calls = await session.reply(listener, signal);
      for (const itemId of late) session.truncate(itemId, 0);
      return { calls, spoke: items.size > 0, interrupted: signal.aborted };
    } finally {
      signal.removeEventListener("abort", onAbort);
      for (const itemId of items) this.playback.finish(itemId);
    }
  }

  interrupt(): void {
    this.#current?.abort();
    for (const { itemId, playedMs } of this.playback.interrupt()) this.#onCut.get(itemId)?.(playedMs);
    this.#onCut.clear();
  }

  close(): void {
    this.#current?.abort();
    this.playback.close();
  }

  #begin(): AbortController {
    this.#current = new AbortController();
    return this.#current;
  }

  #write(itemId: string, audio: Uint8Array, onCut: (playedMs: number) => void): void {
    this.#onCut.set(itemId, onCut);
    const wasPlaying = this.playback.playing;
    this.playback.write(itemId, audio);
    if (!wasPlaying) this.#options.onChange();
  }

  #showTranscript(text: string): void {
    this.#options.emit({ type: "transcript", from: "agent", via: "speech", text });
  }
}
