import type { Played } from "../core/input.ts";
import { isQuestion } from "../core/phrases.ts";
import type { Playout } from "./playback.ts";

const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });
const ABBREVIATION =
  /(?:^|[\s¿¡(])(?:\p{Lu}|Mr|Mrs|Ms|Prof|St|Jr|No|[DdSs]ra?|[Ss]rta|Sres|Dña|Lic|Lcd[ao]|Ing|Profa|Av|Avda|Sta|Sto|[Nn]úm|EE)\.\s*$/u;
/** An abbreviation can end a sentence too, as in "Your code is H X D. Is that right?" */
const OPENS_QUESTION =
  /^(?:[¿¡]|(?:Do|Does|Did|Is|Are|Was|Have|Has|Shall|Should|Will|Would|Can|Could|May) (?:I|you|your|we|it|th(?:at|is|e|ere|ese|ose|ey)|all|everything)\b|(?:What|Which|When|Where|Why|How|Anything)\b|(?:Agreed|Correct|Right|OK|Okay)\?)/;
/** Unicode's rules see no break before a small letter, even when "¿" stands between. */
const BEFORE_INVERTED_MARK = /(?<=[.…]\s+)(?=[¿¡])/;

export function sentencesOf(text: string): string[] {
  const sentences: string[] = [];
  const speakable = (part: string): boolean => /[\p{L}\p{N}]/u.test(part);
  for (const segment of [...SENTENCES.segment(text)].flatMap((it) =>
    it.segment.split(BEFORE_INVERTED_MARK),
  )) {
    const last = sentences.at(-1);
    const goesOn = ABBREVIATION.test(last ?? "") && !OPENS_QUESTION.test(segment);
    const joins = last !== undefined && (goesOn || !speakable(last) || !speakable(segment));
    sentences.push(joins ? sentences.pop() + segment : segment);
  }
  return sentences.map((sentence) => sentence.trim());
}

/**
 * - `due`: some of it has yet to be queued.
 * - `playing`: the rest is on its way to the caller.
 * - `proven`: every sentence's mark has come, and the machine has not been told.
 * - `heard`: it has been.
 */
export type ReadingStage = "due" | "playing" | "proven" | "heard";

/** How far a required text has provably been heard. A sentence counts whole or not at all. */
export class Reading {
  stage: ReadingStage = "due";
  /** How often a sentence has run out with no proof that it played. */
  doubts = 0;
  readonly played: Played[] = [];
  readonly #sentences: string[];
  /** The last sentence that asks something, or else the last of all. */
  readonly #question: number;
  #attempt = 0;

  constructor(text: string) {
    this.#sentences = sentencesOf(text);
    const asking = this.#sentences.findLastIndex(isQuestion);
    this.#question = asking < 0 ? this.#sentences.length - 1 : asking;
  }

  get complete(): boolean {
    return this.stage === "proven" || this.stage === "heard";
  }

  get atQuestion(): boolean {
    return this.played.length >= this.#question;
  }

  /** Begins an attempt at the rest. It is over when `isOn` turns false, and what then plays counts for nothing. */
  start(): { rest: string[]; isOn(): boolean; played(text: string, playout: Playout): void } {
    const attempt = ++this.#attempt;
    const isOn = (): boolean => this.#attempt === attempt;
    this.stage = "playing";
    const played = (text: string, { proven, ...times }: Playout): void => {
      if (!isOn()) return;
      if (!proven) {
        this.doubts += 1;
        this.#backTo(this.played.length);
      } else if (this.played.push({ text, ...times }) === this.#sentences.length) this.stage = "proven";
    };
    return { rest: this.#sentences.slice(this.played.length), isOn, played };
  }

  cut(): void {
    if (this.stage === "playing") this.#backTo(this.played.length);
  }

  backToQuestion(): void {
    this.#backTo(Math.min(this.played.length, this.#question));
  }

  backToStart(): void {
    this.#backTo(0);
  }

  #backTo(sentence: number): void {
    this.#attempt += 1;
    this.played.length = sentence;
    this.stage = "due";
  }
}
