import { randomUUID } from "node:crypto";
import { keyInstructions, keypadHelp, keypadQuestion } from "../core/keypad-help.ts";
import type { View } from "../core/view.ts";
import type { Draft } from "../runtime/run.ts";
import { Answer } from "./answer.ts";
import { asksByKeys } from "./keyed.ts";
import type { Parts } from "./parts.ts";
import type { SayListener } from "./speaking.ts";

/** Exact words that are cut off sooner than this have not been asked, so a stray key or "yes" cannot answer them. */
const LEAST_HEARD_MS = 1_500;
/** Readings of a required text that may run out with no mark before the call is given up. */
const MAX_DOUBTS = 2;

function say(
  { voice, speaking, run }: Parts,
  text: string,
  onCut: SayListener["cut"],
  locale = run.language.locale,
): Promise<void> {
  voice.tell({ from: "agent", text });
  const listener: SayListener = {
    cut(playedMs) {
      voice.tell({ from: "system", text: `The caller cut in before the end of: "${text}"` });
      onCut?.(playedMs);
    },
  };
  return speaking.say(text, listener, { locale });
}

function keysFirst(view: View): string {
  return `${view.language.lines.keysAfter} ${keyInstructions(view)}`;
}

export function sayLines(parts: Parts): Promise<void> {
  const { floor, run } = parts;
  const { view, question } = floor;
  // A repeat puts the question from its start, and then these keys would be told twice or mean something else.
  const keys = [keysFirst(view), keypadQuestion(view, question.walk)];
  const notRepeated = [...Object.values(run.language.lines), view.prompt, view.say, ...keys];
  const { lines, locale } = floor.takeLines();
  for (const line of lines) floor.lastSaid.note(line, notRepeated.includes(line) ? "other" : "line");
  question.overtake();
  return say(parts, lines.join(" "), (playedMs) => floor.cutOff(lines, playedMs), locale);
}

/** Opens a state with its own words, or with a stock line when it is only working. */
export async function openVerbatim(parts: Parts): Promise<void> {
  const { floor, keys, run, deadAir } = parts;
  const { view, question } = floor;
  question.opened = true;
  // What came before the words cannot be an answer to them.
  floor.owesAnswer = floor.owesResult = false;
  floor.typed.length = 0;
  keys.abandon(view);
  const byKeys = asksByKeys(parts);
  // Nothing may come between a question and its answer, so the keys are told first.
  if (question.asksConsent && byKeys) return floor.queueLine(keysFirst(view));
  if (question.reading) return readOn(parts);
  if (!view.say && view.working && deadAir.warned) return;

  const { parked, holding } = run.language.lines;
  const text = byKeys ? keypadQuestion(view) : (view.say ?? (view.status === "parked" ? parked : holding));
  const least = view.say && view.actions.length > 0 ? LEAST_HEARD_MS : 1;
  floor.lastSaid.note(text, "other");
  return say(parts, text, (playedMs) => {
    if (playedMs < least) question.opened = false;
  });
}

/** Queues a required text from its first sentence that is not proved, each with its own marks. */
export async function readOn({ floor, run, voice, speaking, hearing, wake }: Parts): Promise<void> {
  const { question } = floor;
  const { reading } = question;
  if (!reading) return;
  if (reading.doubts >= MAX_DOUBTS) {
    run.services.log.error({}, "The carrier's marks do not show that a required text played.");
    return floor.leave(run.language.lines.unproven, "playback_unproven");
  }
  const { rest, isOn, played } = reading.start();
  const text = rest.join(" ");
  question.answer = new Answer();
  question.hasty = false;
  floor.lastSaid.note(text, "other");
  voice.tell({ from: "agent", text });
  for (const [index, sentence] of rest.entries()) {
    const listener: SayListener = {
      played(playout) {
        hearing.markArrived();
        played(sentence, playout);
        wake();
      },
    };
    // The caller may answer from the last word on, so the last mark must not wait for silence.
    await speaking.say(sentence, listener, {
      shown: index === 0 ? text : "",
      trimmed: index === rest.length - 1,
    });
    if (!isOn() || floor.question !== question) return;
  }
}

export function tooSoon({ floor, run }: Parts): void {
  floor.queueLine(run.language.lines.tooSoon);
  if (++floor.question.timesHasty > 1) floor.queueLine(keypadHelp(floor.view));
}

export async function reportHeard({ floor, run }: Parts): Promise<void> {
  const { view, question, correlationId } = floor;
  if (!question.reading) return;
  question.reading.stage = "heard";
  if (!view.readBack) return;
  await run.send({
    kind: "heard",
    turn: view.turn,
    digest: view.readBack.digest,
    played: [...question.reading.played],
    id: `heard:${randomUUID()}`,
    source: "carrier",
    reason: "The carrier's marks show that all of the text played.",
    correlationId,
  });
}

export function spokenFact({ view: { turn }, correlationId }: Parts["floor"]): Draft {
  const reason = "The state's opening words are over.";
  return { kind: "spoken", turn, id: `spoken:${turn}`, source: "carrier", reason, correlationId };
}

export async function reportSpoken({ floor, run }: Parts): Promise<void> {
  floor.question.reported = floor.question.opened = true;
  await run.send(spokenFact(floor));
}
