import { isDeepStrictEqual } from "node:util";
import type { Cancel } from "../../host/clock.ts";
import type { JournalEntry, Run } from "../../runtime/run.ts";
import type { CallEvent } from "../call-event.ts";
import type { Briefing } from "../voice-model.ts";
import { showSteps } from "./steps.ts";

/** What only a line with a screen is told. A phone call has none, and so works none of it out. */
export class Screen {
  readonly #show: (event: CallEvent) => void;
  #briefing: Omit<Briefing, "view"> | undefined;
  #stopSteps: Cancel = () => {};

  constructor(show: (event: CallEvent) => void) {
    this.#show = show;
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

  close(): void {
    this.#stopSteps();
  }
}
