import type { View } from "../core/view.ts";
import type { KeyEntry } from "./key-buffer.ts";
import type { Question } from "./question.ts";

/** Everything that decides what a call does next. */
export interface Situation {
  view: Pick<View, "status" | "say" | "working" | "awaitsSpoken">;
  /** The model has confirmed this view. */
  briefed: boolean;
  question: Pick<Question, "opened" | "settled" | "reported" | "sprung">;
  hasLines: boolean;
  /** The call is to end, whatever the machine's state. */
  leaving: boolean;
  playing: boolean;
  callerSpeaking: boolean;
  keying: boolean;
  entry: KeyEntry | undefined;
  /** The model has tool results that it has not spoken to. */
  owesResult: boolean;
  /** The caller has finished a turn that has had no reply. */
  owesAnswer: boolean;
}

export type Move =
  | "wait"
  | "say_lines"
  | "settle"
  | "brief"
  | "open_verbatim"
  | "reply"
  | "report_spoken"
  | "take_keys"
  | "hang_up";

/**
 * The one scheduler of a call. Moves run one at a time and "brief" comes before "reply", so there are
 * never two replies at once, and none under an earlier state's instructions.
 */
export function nextMove(now: Situation): Move {
  const { view, question } = now;
  const over = now.leaving || view.status !== "active";
  // Key tones can sound like speech, so keys count even then.
  if (now.callerSpeaking && !now.keying && !over) return "wait";
  if (now.hasLines) return "say_lines";
  if (now.leaving) return now.playing ? "wait" : "hang_up";
  if (view.working && !question.settled) return "settle";
  if (!now.briefed && view.status !== "parked") return "brief";

  if (!question.opened) {
    if (view.say || view.working || view.status === "parked") return "open_verbatim";
    // A caller who knows the flow may key ahead of a prompt, but never ahead of exact words.
    if (!now.keying || question.sprung || over) return "reply";
  }
  if (now.owesResult && !now.keying) return "reply";
  if (over) return now.playing ? "wait" : "hang_up";
  if (view.awaitsSpoken && !question.reported && !now.playing) return "report_spoken";
  if (now.keying) return now.entry && !(view.awaitsSpoken && !question.reported) ? "take_keys" : "wait";
  return now.owesAnswer ? "reply" : "wait";
}
