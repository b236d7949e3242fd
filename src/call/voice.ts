import { messageOf } from "../core/errors.ts";
import type { Locale } from "../core/language.ts";
import type { View } from "../core/view.ts";
import type { Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import { briefingOf } from "../membrane/briefing.ts";
import type { CallEvent } from "./call-event.ts";
import { History } from "./history.ts";
import type { Screen } from "./screen/screen.ts";
import {
  type Briefing,
  VoiceError,
  type VoiceListener,
  type VoiceModel,
  type VoiceSession,
  type Words,
} from "./voice-model.ts";
import type { CallWatcher } from "./watcher.ts";

/** Failures in a row, with no good reply between them, that a model is forgiven. */
export const MAX_FAILURES_IN_ROW = 2;
const MAX_FAILURES = 6;
/** A caller is better served by the next model than by a longer wait. */
const LONGEST_RETRY_MS = 3_000;

export interface VoiceOptions {
  /** In order of preference. */
  models: readonly VoiceModel[];
  listener(): Omit<VoiceListener, "expiring">;
  clock: Clock;
  log: Log;
  screen?: Screen | undefined;
  cost?: Pick<VoiceListener, "meter" | "costLimited">;
  watcher?: CallWatcher | undefined;
  emit(event: CallEvent): void;
  wake(): void;
  /** Told of every failure, even of a session that never opened or is tried again. */
  onFailure(): void;
}

/** The voice model of one call. One that fails is tried again, and then the next takes over, in the same state. */
export class Voice {
  readonly history = new History();
  readonly #options: VoiceOptions;
  readonly #left: VoiceModel[];
  #session: VoiceSession | undefined;
  #briefed: View | undefined;
  #problem: string | undefined;
  #failures = { inRow: 0, all: 0 };
  #expiring = false;
  /** Goes up whenever a session is let go, so that one which is still opening is not taken up. */
  #epoch = 0;
  #endPause: () => void = () => {};

  constructor(options: VoiceOptions) {
    this.#options = options;
    this.#left = [...options.models];
  }

  /** Of the model that has the call, or is about to. */
  get name(): string {
    return this.#left[0]?.name ?? "none";
  }

  get session(): VoiceSession | undefined {
    return this.#session;
  }

  /** The session should be renewed at the next quiet moment. */
  get expiring(): boolean {
    return this.#expiring;
  }

  /** Whether the model that has the call, or is about to, understands speech in this language. */
  hears(locale: Locale): boolean {
    return this.#left[0]?.locales?.includes(locale) ?? true;
  }

  isBriefed(view: View): boolean {
    return this.#briefed === view;
  }

  /** Gives a model this view, opening one if need be. Rejects when no model is left. */
  async brief(view: View): Promise<void> {
    const session = this.#session;
    if (!session) return this.#open(view);
    try {
      const briefing = briefingOf(view);
      await session.brief(briefing);
      if (this.#session === session) this.#given(briefing);
    } catch (error) {
      this.#fail(session, error);
    }
  }

  tell(words: Words): void {
    this.history.add(words);
    this.#session?.tell(words);
  }

  forget(): void {
    this.history.clear();
    this.#session?.forget();
  }

  worked(): void {
    this.#failures.inRow = 0;
  }

  /** Deals with a failed reply. Resolves to true when it is time to ask this session for it again. */
  async retries(session: VoiceSession, error: unknown): Promise<boolean> {
    if (session !== this.#session) return false;
    if (!(error instanceof VoiceError) || error.remedy !== "retry" || !this.#forgives(error)) {
      this.#fail(session, error);
      return false;
    }
    this.#note(error);
    if (error.retryInMs > 0) await this.#pause(error.retryInMs);
    return session === this.#session;
  }

  /** Closes the session. The next briefing opens another, which is told what has been said. */
  release(): void {
    const session = this.#session;
    this.#session = this.#briefed = undefined;
    this.#expiring = false;
    this.#epoch += 1;
    this.#endPause();
    session?.close();
  }

  async #open(view: View): Promise<void> {
    const [model] = this.#left;
    if (!model) throw new Error(`No voice model is left. ${this.#problem ?? ""}`);
    const { wake, emit, cost, log } = this.#options;
    const listener = this.#options.listener();
    const epoch = this.#epoch;
    const briefing = briefingOf(view);
    let session: VoiceSession | undefined;
    const current = (): boolean => session !== undefined && session === this.#session;
    try {
      session = await model.open(briefing, {
        speechStarted: (turnId, agoMs) => current() && listener.speechStarted(turnId, agoMs),
        speechEnded: () => current() && listener.speechEnded(),
        transcript: (turnId, text, sure) => current() && listener.transcript(turnId, text, sure),
        expiring: () => {
          this.#expiring ||= current();
          wake();
        },
        failed: (error) => this.#fail(session, error),
        ...cost,
        log,
      });
    } catch (error) {
      return this.#note(error);
    }
    if (epoch !== this.#epoch) return session.close();
    this.#session = session;
    this.#given(briefing);
    session.recall(this.history.words);
    emit({ type: "voice", name: model.name, problem: this.#problem });
    this.#problem = undefined;
  }

  #given(briefing: Briefing): void {
    this.#briefed = briefing.view;
    this.#options.screen?.briefed(briefing);
  }

  #fail(session: VoiceSession | undefined, error: unknown): void {
    if (!session || session !== this.#session) return;
    this.release();
    this.#note(error);
    this.#options.listener().failed(error instanceof Error ? error : new Error(this.#problem));
  }

  #forgives(error: unknown): boolean {
    const { inRow, all } = this.#failures;
    const hopeless =
      error instanceof VoiceError && (error.remedy === "give_up" || error.retryInMs > LONGEST_RETRY_MS);
    return !hopeless && inRow < MAX_FAILURES_IN_ROW && all < MAX_FAILURES;
  }

  #note(error: unknown): void {
    const { inRow, all } = this.#failures;
    const forgiven = this.#forgives(error);
    this.#failures = forgiven ? { inRow: inRow + 1, all: all + 1 } : { inRow: 0, all: 0 };
    this.#options.watcher?.voiceFailed(this.name, !forgiven);
    if (!forgiven) this.#left.shift();
    this.#problem = messageOf(error);
    this.#options.log.error({ error: this.#problem, next: this.#left[0]?.name }, "The voice model failed.");
    this.#options.onFailure();
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.#options.clock.after(ms, resolve);
      this.#endPause = () => {
        cancel();
        resolve();
      };
    });
  }
}
