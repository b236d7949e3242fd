import { Call } from "../../call/call.ts";
import { type CallEvent, HIDDEN } from "../../call/call-event.ts";
import type { Flow } from "../../core/flow.ts";
import type { ModelSettings } from "../../core/text-model.ts";
import type { JournalEntry, Run } from "../../runtime/run.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { TextLine, type TextLineOptions, textSpeaker } from "./text-line.ts";
import { TextModel } from "./text-model.ts";

export const MAX_TYPED_LENGTH = 2_000;
const KEYS = /^[\d*#]{1,60}$/;

export interface ChatOptions extends TextLineOptions {
  flow: Flow;
  runtime: Runtime;
  models: ModelSettings;
  onEvent?(event: CallEvent): void;
  onStep?(entry: JournalEntry, run: Run): void;
}

/** A real call with text at both ends, so that its turns, consent and secrets are a call's own. */
export class Chat {
  /** Resolves when it is over, and that is journalled. */
  readonly finished: Promise<void>;
  endCause: string | undefined;
  readonly #call: Call;
  readonly #model: TextModel;
  #listening = false;
  #changed = Promise.withResolvers<void>();

  /** Throws a `ConfigError` if no model is set. */
  constructor({ flow: given, runtime, models, onEvent, onStep, ...rest }: ChatOptions) {
    const { clock, log } = runtime.services;
    // Reading and typing take longer than a caller's silence may.
    const flow = { ...given, limits: { ...given.limits, silenceMs: given.limits.callMs } };
    const line = new TextLine(rest);
    this.#model = new TextModel(models, clock);
    const { prices } = this.#model;
    const services = { runtime, clock, log, prices, models: [this.#model], speaker: textSpeaker };
    this.#call = new Call(line, { flow }, services, (event) => {
      if (event.type === "activity") this.#listening = event.activity === "listening";
      if (event.type === "ended") this.endCause = event.cause;
      onEvent?.(event);
      const joined = event.type === "started" && this.#call.joined;
      if (joined && onStep) {
        for (const entry of joined.past) onStep(entry, joined.run);
        joined.run.subscribe((entry) => onStep(entry, joined.run));
      }
      this.#changed.resolve();
      this.#changed = Promise.withResolvers();
    });
    line.listener = this.#call.listener;
    this.finished = this.#call.finished;
  }

  get run(): Run | undefined {
    return this.#call.joined?.run;
  }

  /** It is the caller's turn, and not a hold. */
  get listening(): boolean {
    return this.#listening && !this.endCause;
  }

  /** Why the model was given up, if it was. */
  get failure(): string | undefined {
    return this.#model.failure;
  }

  /** Resolves when nothing more will happen without the caller, an operator or a timer. One may wait at a time. */
  paused(): Promise<void> {
    return Promise.race([this.finished, new Promise<void>((resolve) => this.#call.atPause(resolve))]);
  }

  /** Resolves at the call's next event. */
  changed(): Promise<void> {
    return this.endCause ? this.finished : this.#changed.promise;
  }

  /** Sits out a hold too. */
  async callersTurn(): Promise<void> {
    await this.paused();
    while (!this.listening && !this.endCause) await this.changed().then(() => this.paused());
  }

  /** Takes one turn of the caller's. Gives the reason if the line cannot be sent. */
  type(line: string): string | undefined {
    const { listener } = this.#call;
    const secret = this.run?.view.secret;
    const text = line.trim();
    const command = /^\/keys\b(.*)$/is.exec(text);
    const keys = (command?.[1] ?? text).replace(/[\s-]/g, "");
    if (text.length > MAX_TYPED_LENGTH) return `A line can have at most ${MAX_TYPED_LENGTH} characters.`;
    if ((command || secret) && KEYS.test(keys)) for (const key of `${keys}#`) listener.key(key);
    else if (command) return "/keys takes up to 60 of 0 to 9, * and #, as in /keys 1.";
    else if (text) listener.text(secret === "keyed" ? HIDDEN : text);
    return undefined;
  }

  hangUp(): Promise<void> {
    this.#call.end("caller_hung_up");
    return this.finished;
  }
}
