import { isDeepStrictEqual } from "node:util";
import type { Cancel, Clock } from "../../host/clock.ts";
import type { JournalEntry, Run } from "../../runtime/run.ts";
import type { CallEvent } from "../call-event.ts";
import type { Briefing } from "../voice-model.ts";
import { showSteps } from "./steps.ts";

export interface EndedTurn extends Pick<Extract<CallEvent, { type: "delay" }>, "via" | "pauseMs"> {
  at: number;
}

/** What only a line with a screen is told. A phone call has none, and so works none of it out. */
export class Screen {
  readonly #show: (event: CallEvent) => void;
  readonly #clock: Clock;
  #briefing: Omit<Briefing, "view"> | undefined;
  #unanswered: EndedTurn | undefined;
  #stopSteps: Cancel = () => {};

  constructor(show: (event: CallEvent) => void, clock: Clock) {
    this.#show = show;
    this.#clock = clock;
  }

  follow(run: Run, past: readonly JournalEntry[]): void {
    const last = past.at(-1);
    if (last) this.#stopSteps = showSteps(run, last, this.#show);
  }

  briefed({ view, ...given }: Briefing): void {
    if (isDeepStrictEqual(given, this.#briefing)) return;
    this.#briefing = given;
    this.#show({ type: "briefing", state: view.state, ...given });
  }

  /** A turn that is still unanswered was only a pause in this one. */
  turnBegan(): void {
    this.#unanswered = undefined;
  }

  turnEnded(turn: EndedTurn): void {
    this.#unanswered = turn;
  }

  /** The agent's audio has gone to the line. */
  play(): void {
    if (!this.#unanswered) return;
    const { at, ...how } = this.#unanswered;
    this.#unanswered = undefined;
    this.#show({ type: "delay", ms: Math.round(this.#clock.now() - at), ...how });
  }

  close(): void {
    this.#stopSteps();
  }
}
