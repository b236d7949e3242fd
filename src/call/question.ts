import type { Source } from "../core/input.ts";
import type { View } from "../core/view.ts";

/** How far the call has got with one turn of the view. Each turn starts with a new one. */
export class Question {
  /**
   * A timer or an effect put it in place of a question that was still open, so whatever the caller says
   * or keys before it is asked was meant for the old one.
   */
  readonly sprung: boolean;
  /** Its words have been queued. */
  opened = false;
  /** A quick effect has had its chance to finish. */
  settled = false;
  /** The machine has been told that its words are over. */
  reported = false;
  /** The caller's last turn came before it was asked, so a model must not act on that turn. */
  answeredEarly = false;

  constructor(before?: { view: View; source: Source }) {
    this.sprung = (before?.source === "timer" || before?.source === "effect") && !before.view.working;
  }
}
