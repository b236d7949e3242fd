import type { View } from "../core/view.ts";
import type { KeyEntry } from "./key-buffer.ts";
import type { Question } from "./question.ts";
import type { ReadingStage } from "./reading.ts";

/** Everything that decides what a call does next. */
export interface Situation {
  view: Pick<View, "status" | "say" | "prompt" | "working" | "awaitsSpoken" | "parting">;
  /** The model's next reply would be made under this view. */
  briefed: boolean;
  expiring: boolean;
  question: Pick<Question, "opened" | "settled" | "reported" | "sprung">;
  reading: ReadingStage | undefined;
  /** The caller agreed too soon, and has said nothing since that is still to be transcribed. */
  hasty: boolean;
  hasLines: boolean;
  /** The call is to end, whatever the machine's state. */
  leaving: boolean;
  /** Moving on would end a placed call before it is known whether a person took it. */
  awaitsVerdict: boolean;
  playing: boolean;
  callerSpeaking: boolean;
  /** For so long that it may be a television, which lines must not wait for. */
  speakingLong: boolean;
  /** The question is to be put with its keys, in fixed words. */
  byKeys: boolean;
  keying: boolean;
  entry: KeyEntry | undefined;
  owesForgetting: boolean;
  owesResult: boolean;
  owesAnswer: boolean;
  /** What is owed needs no question to have been put: values for a form, or the answer to an aside. */
  owesFirst: boolean;
}

export type Move =
  | "wait"
  | "forget"
  | "say_lines"
  | "settle"
  | "brief"
  | "open_verbatim"
  | "read_on"
  | "too_soon"
  | "reply"
  | "catch_up"
  | "report_heard"
  | "report_spoken"
  | "take_keys"
  | "renew"
  | "transfer"
  | "hang_up";

/**
 * The one scheduler of a call. Moves run one at a time and "brief" comes before "reply", so there are
 * never two replies at once, and none under an earlier state's instructions.
 */
export function nextMove(now: Situation): Move {
  const { view, question } = now;
  if (now.reading === "proven") return "report_heard";
  if (now.owesForgetting) return "forget";
  if (now.leaving || view.parting || view.status !== "active") return lastMove(now);
  // Key tones can sound like speech, so keys count even then.
  if (now.callerSpeaking && !now.keying && !(now.speakingLong && now.hasLines)) return "wait";
  if (now.hasLines) return "say_lines";
  if (view.working && !question.settled) return "settle";
  if (!now.briefed) return "brief";

  if (!question.opened) {
    if (view.say || view.working) return now.owesFirst && !now.keying ? "catch_up" : "open_verbatim";
    // A caller who knows the flow may key ahead of a prompt, but never ahead of exact words.
    if (!now.keying || question.sprung) return now.byKeys ? "open_verbatim" : "reply";
  }
  if (now.owesResult && !now.keying) return "reply";
  const unheard = now.reading === "due" || now.reading === "playing";
  const unreported = view.awaitsSpoken && !question.reported && !unheard && !now.awaitsVerdict;
  if (unreported && !now.playing) return "report_spoken";
  if (now.keying) return now.entry && !unreported ? "take_keys" : "wait";
  if (now.owesAnswer) return "reply";
  if (now.reading === "due") return "read_on";
  if (now.playing || unheard) return "wait";
  if (now.hasty) return "too_soon";
  return now.expiring ? "renew" : "wait";
}

/** The last words, and then the end of the call or its transfer. */
function lastMove(now: Situation): Move {
  const { view, question } = now;
  if (now.hasLines) return "say_lines";
  if (!now.leaving && !view.parting?.aside) {
    if (!question.opened && view.say && now.owesFirst) return now.briefed ? "catch_up" : "brief";
    if (!question.opened && (view.say || view.status === "parked")) return "open_verbatim";
    const worded = !view.say && (view.parting?.kind !== "transfer" || view.prompt);
    if (worded && (!question.opened || now.owesResult)) return now.briefed ? "reply" : "brief";
    if (now.reading === "due") return "read_on";
  }
  if (now.playing || (now.awaitsVerdict && !now.leaving)) return "wait";
  return !now.leaving && view.parting?.kind === "transfer" ? "transfer" : "hang_up";
}
