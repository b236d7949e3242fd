import type { Sound } from "../audio/sound.ts";
import type { ReplyListener, ToolCall, VoiceSession } from "./voice-model.ts";

export interface ReplyProgress {
  /** Its first audio has been queued. */
  began(): void;
  said(transcript: string): void;
  /** The caller cut in before any of it had played. */
  unheard(): void;
  /** The caller cut in before the end of an item. */
  cut(): void;
}

export interface ReplyOutcome {
  calls: ToolCall[];
  spoke: boolean;
  interrupted: boolean;
}

/** Where a reply's audio goes. */
export interface Outlet {
  /** `onCut` is for when the caller cuts the item off. */
  begin(itemId: string, onCut: (playedMs: number) => void, first: boolean): void;
  write(itemId: string, audio: Sound): void;
  finish(itemId: string, transcript?: string): void;
}

/** One reply of a model, on its way to the line. */
export class SpokenReply implements ReplyListener {
  readonly #outlet: Outlet;
  #playing: string | undefined;
  readonly #session: VoiceSession;
  readonly #progress: ReplyProgress;
  readonly #controller = new AbortController();
  readonly #items: string[] = [];
  /** Items that began after the caller had cut in. */
  readonly #late: string[] = [];
  #stage: "new" | "running" | "stopped" | "over" = "new";

  constructor(session: VoiceSession, outlet: Outlet, progress: ReplyProgress) {
    this.#session = session;
    this.#outlet = outlet;
    this.#progress = progress;
  }

  async run(): Promise<ReplyOutcome> {
    if (this.#stage === "new") this.#stage = "running";
    try {
      const calls = await this.#session.reply(this, this.#controller.signal);
      for (const itemId of this.#late) this.#session.truncate(itemId, 0);
      return { calls, spoke: this.#items.length > 0, interrupted: this.#stage === "stopped" };
    } finally {
      this.#stage = "over";
      for (const itemId of this.#items) this.#outlet.finish(itemId);
    }
  }

  abort(reason: unknown): void {
    const stage = this.#stage;
    if (stage === "stopped" || stage === "over") return;
    this.#stage = "stopped";
    this.#playing = undefined;
    if (stage === "running" && this.#items.length === 0) this.#progress.unheard();
    this.#controller.abort(reason);
  }

  audio(itemId: string, audio: Sound): void {
    if (itemId === this.#playing || this.#begin(itemId)) this.#outlet.write(itemId, audio);
  }

  itemDone(itemId: string, transcript: string): void {
    const said = this.#items.includes(itemId) ? transcript : "";
    this.#outlet.finish(itemId, said);
    if (said) this.#progress.said(said);
  }

  #begin(itemId: string): boolean {
    const known = this.#items.includes(itemId);
    if (this.#stage !== "running") {
      if (!known && !this.#late.includes(itemId)) this.#late.push(itemId);
      return false;
    }
    const first = this.#items.length === 0;
    if (!known) this.#items.push(itemId);
    this.#playing = itemId;
    const onCut = (playedMs: number): void => {
      this.#session.truncate(itemId, playedMs);
      this.#progress.cut();
      if (itemId === this.#items[0] && playedMs === 0) this.#progress.unheard();
    };
    this.#outlet.begin(itemId, onCut, first);
    if (first) this.#progress.began();
    return true;
  }
}
