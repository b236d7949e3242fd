import type { Cancel, Clock } from "../host/clock.ts";
import type { Conversation } from "./conversation.ts";
import { STOCK_LINES } from "./stock-lines.ts";

export const SILENCE_MS = 20_000;
const REPROMPTS = 2;
// Half of the hour after which OpenAI ends a session.
export const MAX_CALL_MS = 30 * 60_000;

type Target = Pick<Conversation, "queueLine" | "askAgain" | "leave">;

/** The deadlines on waiting for a caller: for each answer, and for the whole call. */
export class Patience {
  readonly #clock: Clock;
  readonly #act: (action: (conversation: Target) => void) => void;
  readonly #cancelLimit: Cancel;
  #cancelSilence: Cancel | undefined;
  #reprompts = 0;

  constructor(clock: Clock, conversation: () => Target | undefined, wake: () => void) {
    this.#clock = clock;
    this.#act = (action) => {
      const target = conversation();
      if (target) action(target);
      wake();
    };
    this.#cancelLimit = clock.after(MAX_CALL_MS, () =>
      this.#act((it) => it.leave(STOCK_LINES.tooLong, "time_limit")),
    );
  }

  /** `waiting`: it is the caller's turn, and the line is quiet. */
  watch(waiting: boolean): void {
    if (waiting) {
      this.#cancelSilence ??= this.#clock.after(SILENCE_MS, () => this.#act((it) => this.#silent(it)));
    } else {
      this.#cancelSilence?.();
      this.#cancelSilence = undefined;
    }
  }

  callerSpoke(): void {
    this.#reprompts = 0;
  }

  close(): void {
    this.watch(false);
    this.#cancelLimit();
  }

  #silent(conversation: Target): void {
    if (++this.#reprompts > REPROMPTS) {
      conversation.leave(STOCK_LINES.nobodyThere, "silence");
    } else {
      conversation.queueLine(STOCK_LINES.stillThere);
      conversation.askAgain();
    }
  }
}
