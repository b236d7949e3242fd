import { step } from "../core/step.ts";
import { QUICK_EFFECT_MS } from "../membrane/membrane.ts";
import {
  openVerbatim,
  readOn,
  reportHeard,
  reportSpoken,
  sayLines,
  spokenFact,
  tooSoon,
} from "./exact-words.ts";
import type { KeyEntry } from "./key-buffer.ts";
import { asksByKeys, takeKeys } from "./keyed.ts";
import { type Move, nextMove, type Situation } from "./next-move.ts";
import type { Parts } from "./parts.ts";
import type { Replies } from "./replies.ts";

/** Moves that concern the line, and so are the call's own. */
type LineMove = "wait" | "transfer" | "hang_up";

export type ReadyMove = (() => Promise<void> | void) | LineMove;

/** Shows `nextMove` how things stand, and gives what it chooses, ready to run. */
export function chooseMove(parts: Parts, replies: Replies): ReadyMove {
  const { run, floor, voice, hearing } = parts;
  const now = situation(parts);
  const moves: Record<Exclude<Move, LineMove>, () => Promise<void> | void> = {
    forget: () => {
      floor.owesForgetting = false;
      voice.forget();
    },
    say_lines: () => sayLines(parts),
    settle: () => {
      floor.question.settled = true;
      return run.settle(QUICK_EFFECT_MS);
    },
    brief: () => voice.brief(floor.view).then(() => hearing.releaseHeld()),
    open_verbatim: () => openVerbatim(parts),
    read_on: () => readOn(parts),
    too_soon: () => tooSoon(parts),
    reply: () => replies.reply(),
    catch_up: () => replies.reply(true),
    report_heard: () => reportHeard(parts),
    report_spoken: () => reportSpoken(parts),
    take_keys: () => takeKeys(parts, now.entry as KeyEntry),
    renew: () => voice.release(),
  };
  const move = nextMove(now);
  return move === "wait" || move === "transfer" || move === "hang_up" ? move : moves[move];
}

function situation(parts: Parts): Situation {
  const { floor, voice, speaking, hearing, keys } = parts;
  const { view, question, owesForgetting, owesResult, owesAnswer } = floor;
  return {
    view,
    briefed: voice.isBriefed(view),
    // A new session would hear only the end of words that are under way, and date them after the question.
    expiring: voice.expiring && !question.asksConsent,
    question,
    reading: question.reading?.stage,
    hasty: question.hasty && !question.answer.awaitsTranscript,
    hasLines: floor.lines.length > 0,
    leaving: floor.leaving !== undefined,
    awaitsVerdict:
      floor.partsUndecided || (floor.answeredBy === "pending" && view.awaitsSpoken && spokenEndsCall(parts)),
    playing: speaking.playback.playing,
    callerSpeaking: hearing.callerSpeaking,
    speakingLong: hearing.speakingLong,
    byKeys: !question.opened && asksByKeys(parts),
    keying: !keys.empty,
    entry: keys.peek(view),
    owesForgetting,
    owesResult,
    owesAnswer,
    owesFirst: (owesResult && floor.inPassing) || (owesAnswer && takesValues(parts)),
  };
}

function takesValues({ floor: { view, typed }, voice }: Parts): boolean {
  return view.actions.some(({ form }) => form) && (typed.length > 0 || voice.hears(view.language.locale));
}

/** A step is pure, so it can be tried without being taken. */
function spokenEndsCall({ run, floor, clock }: Parts): boolean {
  const { snapshot } = step(run.flow, run.snapshot, { ...spokenFact(floor), at: clock.now() });
  return snapshot.status !== "active" || snapshot.parting !== undefined;
}
