import type { Evidence, Source } from "../core/input.ts";
import { NO_WALK, type Walk } from "../core/key-walk.ts";
import type { View } from "../core/view.ts";
import { Answer } from "./answer.ts";
import { Reading } from "./reading.ts";

const UNASKED: readonly Source[] = ["timer", "effect", "operator"];

/** How far the call has got with one turn of the view. Each turn starts with a new one. */
export class Question {
  /**
   * A timer, an effect or an operator put it in place of a question that was still open, so whatever the caller says
   * or keys before it is asked was meant for the old one.
   */
  readonly sprung: boolean;
  /** For words that must be heard. */
  readonly reading: Reading | undefined;
  readonly asksConsent: boolean;
  /** Its words have been queued. */
  opened = false;
  /** A quick effect has had its chance to finish. */
  settled = false;
  /** The machine has been told that its words are over. */
  reported = false;
  /** The caller's last turn came before it was asked, so a model must not act on that turn. */
  answeredEarly = false;
  /** The caller agreed while it was still being put, and may think that this counted. */
  hasty = false;
  timesHasty = 0;
  answer = new Answer();
  /** How often the model has got it wrong. */
  strikes = 0;
  offeredKeypad = false;
  walk: Walk = NO_WALK;
  /** It was opened with word that something had been done. */
  followsDeed = false;

  constructor(view: View, before?: { view: View; source: Source }) {
    this.sprung = before !== undefined && UNASKED.includes(before.source) && !before.view.working;
    this.reading = view.readBack && new Reading(view.readBack.text);
    this.asksConsent = view.actions.some(({ consent }) => consent);
  }

  get inReplyTo(): Evidence["inReplyTo"] {
    return this.reading?.complete ? "question" : "other";
  }

  /** The agent is saying something else. A yes might now be meant for that, so the question is put again. */
  overtake(): void {
    if (this.asksConsent) this.reading?.backToQuestion();
  }
}
