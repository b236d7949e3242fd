import { messageOf } from "../core/errors.ts";
import type { View } from "../core/view.ts";
import type { Log } from "../host/log.ts";
import { briefingOf } from "../membrane/briefing.ts";
import type { CallEvent } from "./call-event.ts";
import type { VoiceListener, VoiceModel, VoiceSession } from "./voice-model.ts";

export interface VoiceOptions {
  /** In order of preference. Each is tried once. */
  models: readonly VoiceModel[];
  listener: VoiceListener;
  log: Log;
  emit(event: CallEvent): void;
}

/** The voice model of one call. When it fails, the next one takes over in the same state. */
export class Voice {
  readonly #options: VoiceOptions;
  readonly #left: VoiceModel[];
  #session: VoiceSession | undefined;
  #briefed: View | undefined;
  #problem: string | undefined;
  #closed = false;

  constructor(options: VoiceOptions) {
    this.#options = options;
    this.#left = [...options.models];
  }

  get session(): VoiceSession | undefined {
    return this.#session;
  }

  isBriefed(view: View): boolean {
    return this.#briefed === view;
  }

  /** Has a model confirm this view, opening one if need be. Rejects when no model is left. */
  async brief(view: View): Promise<void> {
    const session = this.#session;
    if (!session) return this.#openNext(view);
    try {
      await session.brief(briefingOf(view));
      if (this.#session === session) this.#briefed = view;
    } catch (error) {
      this.fail(session, error);
    }
  }

  fail(session: VoiceSession | undefined, error: unknown): void {
    if (!session || session !== this.#session) return;
    this.#drop();
    this.#note(error);
    this.#options.listener.failed(new Error(this.#problem));
  }

  close(): void {
    this.#closed = true;
    this.#drop();
  }

  async #openNext(view: View): Promise<void> {
    const model = this.#left.shift();
    if (!model) throw new Error(`No voice model is left. ${this.#problem ?? ""}`);
    let session: VoiceSession | undefined;
    try {
      const { listener } = this.#options;
      session = await model.open(briefingOf(view), {
        speechStarted: (turnId) => listener.speechStarted(turnId),
        speechEnded: () => listener.speechEnded(),
        transcript: (turnId, text) => listener.transcript(turnId, text),
        failed: (error) => this.fail(session, error),
      });
    } catch (error) {
      return this.#note(error);
    }
    if (this.#closed) return session.close();
    this.#session = session;
    this.#briefed = view;
    this.#options.emit({ type: "voice", name: model.name, problem: this.#problem });
  }

  #note(error: unknown): void {
    this.#problem = messageOf(error);
    this.#options.log.error({ error: this.#problem, next: this.#left[0]?.name }, "The voice model failed.");
  }

  #drop(): void {
    const session = this.#session;
    this.#session = undefined;
    this.#briefed = undefined;
    session?.close();
  }
}
