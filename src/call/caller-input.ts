import { randomUUID } from "node:crypto";
import { isListening, isPlainYes, madeOf } from "../core/phrases.ts";
import type { Cancel } from "../host/clock.ts";
import { Recent } from "../host/recent.ts";
import { hasSecrets } from "../membrane/conceal.ts";
import { HIDDEN } from "./call-event.ts";
import type { Parts } from "./parts.ts";
import type { Patience } from "./patience.ts";
import type { Question } from "./question.ts";
import type { EndedTurn } from "./turn-delay.ts";
import { UnheardError, type VoiceListener } from "./voice-model.ts";
import { Withheld } from "./withheld.ts";

const TURNS_AWAITING_TRANSCRIPT = 16;
/** A turn ends after 600 to 800 ms of quiet, so one that is still open by now is more than a murmur. */
export const MURMUR_MS = 1_600;
/** A key's tone can trail its event in the audio. */
const KEY_TONE_MS = 250;

interface Turn {
  question: Question;
  /** Its transcript may come after the state has moved on. */
  secret: boolean;
  /** It began during a required text, which plays on unless the turn proves to be more than a murmur. */
  tolerated: boolean;
  atQuestion: boolean;
  /** It went on past the end of that text, so the caller is now waiting. */
  outlasted?: boolean;
  ended?: EndedTurn;
}

/** What the caller's speech, keys and typing mean for the conversation. */
export class CallerInput implements Omit<VoiceListener, "expiring"> {
  // These two are in the parts as well, but each frame of audio needs them.
  readonly #floor: Parts["floor"];
  readonly #hearing: Parts["hearing"];
  readonly #hasSecrets: boolean;
  readonly #parts: Parts;
  readonly #patience: Patience;
  readonly #turns = new Recent<string, Turn>(TURNS_AWAITING_TRANSCRIPT);
  readonly #withheld: Withheld;
  #latest: Turn | undefined;
  #cancelMurmur: Cancel = () => {};
  #lastKeyAt = -Infinity;

  constructor(parts: Parts, patience: Patience) {
    this.#parts = parts;
    this.#floor = parts.floor;
    this.#hearing = parts.hearing;
    this.#patience = patience;
    this.#hasSecrets = hasSecrets(parts.run.flow);
    this.#withheld = new Withheld(parts.clock, () => {
      const { floor, run, wake } = parts;
      if (floor.view.secret !== "keyed") return;
      floor.question.offeredKeypad = true;
      floor.queueLine(run.language.lines.useKeypad);
      wake();
    });
  }

  audio(payload: string): void {
    const floor = this.#floor;
    if (!floor.listens) return;
    if (this.#hasSecrets && this.#keying) this.#hearing.skip();
    else if (!floor.keysOnly) this.#hearing.audio(payload);
    else if (!this.#parts.speaking.playback.playing && !floor.question.offeredKeypad)
      this.#withheld.audio(payload);
  }

  /** Tones spell the keys out, and a caller may key a secret before it is asked for. */
  get #keying(): boolean {
    const { keys, clock } = this.#parts;
    return !keys.empty || clock.now() - this.#lastKeyAt < KEY_TONE_MS;
  }

  key(key: string): void {
    const { floor, keys, clock } = this.#parts;
    const { view, question } = floor;
    this.#lastKeyAt = clock.now();
    this.#withheld.reset();
    if (!floor.listens) return;
    if (question.reading?.stage === "playing") {
      if (!question.asksConsent) {
        keys.ignore(key);
        return;
      }
      const action = [...view.actions, ...view.repairs].find((it) => it.key === key);
      if (!action || action.consent) {
        question.hasty ||= key !== "#" && question.reading.atQuestion;
        return;
      }
    }
    const { inReplyTo } = question;
    if (!keys.press(key)) return;
    question.answer.keyed(key, { beganAt: clock.now(), inReplyTo });
    this.#takeFloor();
  }

  text(text: string): void {
    const { floor, emit, clock } = this.#parts;
    const { view, question } = floor;
    if (!floor.listens) return;
    emit({ type: "transcript", from: "caller", via: "text", text: view.secret ? HIDDEN : text });
    if (question.reading?.stage === "playing" && isListening(text, this.#parts.run.language.phrases)) {
      question.hasty ||= question.asksConsent && question.reading.atQuestion;
      return;
    }
    const { inReplyTo } = question;
    question.answer.began(randomUUID(), { via: "text", beganAt: clock.now(), inReplyTo, transcript: text });
    this.#takeFloor();
    this.#parts.delay.turnEnded({ via: "text", at: clock.now() }, floor.correlationId);
    if (view.secret === "keyed") {
      floor.askAgain();
      return;
    }
    floor.owesAnswer = true;
    floor.byKeypad = false;
    floor.typed.push(text);
    floor.typed.splice(0, floor.typed.length - TURNS_AWAITING_TRANSCRIPT);
  }

  speechStarted(turnId: string, agoMs: number): void {
    const { floor, hearing, speaking, voice, clock, wake } = this.#parts;
    const { view, question } = floor;
    if (!floor.listens) {
      // No more audio is passed on, so the turn would still be open after a transfer that fails.
      hearing.speechStarted();
      hearing.cutShort();
      return;
    }
    const { reading, inReplyTo } = question;
    const tolerated = reading?.stage === "playing" && !speaking.inReply;
    const turn = {
      question,
      secret: view.secret !== undefined,
      tolerated,
      atQuestion: reading?.atQuestion ?? false,
    };
    this.#latest = turn;
    this.#turns.set(turnId, turn);
    voice.history.add({ from: "caller", text: "" }, turnId);
    question.answer.began(turnId, { via: "speech", beganAt: hearing.arrivalOf(agoMs), inReplyTo });
    hearing.speechStarted();
    this.#cancelMurmur();
    if (!tolerated) this.#takeFloor();
    else this.#cancelMurmur = clock.after(MURMUR_MS, () => this.#insist(turn));
    wake();
  }

  speechEnded(): void {
    const { floor, hearing, voice, delay, clock, wake } = this.#parts;
    const turn = this.#latest;
    this.#cancelMurmur();
    if (!hearing.callerSpeaking) return;
    hearing.speechEnded();
    this.#patience.callerPaused();
    floor.owesAnswer ||= !turn?.tolerated;
    if (turn) {
      turn.outlasted = floor.question.reading?.complete;
      turn.ended = { via: "speech", at: clock.now(), pauseMs: voice.session?.pauseMs };
      if (!turn.tolerated) delay.turnEnded(turn.ended, floor.correlationId);
    }
    wake();
  }

  transcript(turnId: string, words: string, sure: boolean): void {
    const { floor, voice, run, emit, wake } = this.#parts;
    const turn = this.#turns.get(turnId);
    const text = turn?.secret === false ? words : HIDDEN;
    if (words.trim()) emit({ type: "transcript", from: "caller", via: "speech", text });
    if (!turn) return;
    const { question } = turn;
    if (turn.tolerated && (!sure || isListening(words, run.language.phrases))) {
      const { phrases } = run.language;
      const answered = turn.outlasted
        ? !sure || !madeOf(words, [...phrases.listening, ...phrases.polite])
        : turn.atQuestion && isPlainYes(words, phrases);
      question.hasty ||= question.asksConsent && answered;
      question.answer.drop(turnId);
      voice.session?.disregard(turnId);
      wake();
      return;
    }
    if (sure && words.trim() && question === floor.question) floor.byKeypad = false;
    if (words.trim()) voice.history.fill(turnId, text);
    else if (turn === this.#latest && floor.cutIn) this.#resumeSoon();
    question.answer.transcribed(turnId, sure ? words : null);
    if (turn.tolerated && question === floor.question && floor.listens) {
      // With nothing to cut off, a holding line that is on its way must not be stopped.
      if (question.reading?.complete && !this.#parts.speaking.playback.playing) {
        turn.tolerated = false;
        this.#patience.callerSpoke();
        floor.newCallerTurn(randomUUID());
      } else {
        this.#insist(turn);
      }
      if (turn.ended && turn === this.#latest) this.#parts.delay.turnEnded(turn.ended, floor.correlationId);
      floor.owesAnswer = true;
      wake();
    }
  }

  /** The model is gone, and with it whatever the caller was saying. */
  failed(error: Error): void {
    const { floor, hearing, run, speaking, wake } = this.#parts;
    const { question } = floor;
    const unheard = error instanceof UnheardError && !speaking.playback.playing;
    const lost = (hearing.callerSpeaking && !this.#latest?.tolerated) || floor.owesAnswer || unheard;
    this.abandonTurn();
    if (lost && floor.listens) floor.queueLine(run.language.lines.missed);
    floor.owesAnswer = floor.owesResult = false;
    const { playing, sounding } = speaking.playback;
    if (question.reading && (question.reading.complete || (playing && !sounding))) question.overtake();
    // Exact words play on without a model.
    else if (!question.reading && !(floor.view.say && speaking.playback.playing)) floor.askAgain();
    wake();
  }

  abandonTurn(): void {
    this.#withheld.reset();
    this.#cancelMurmur();
    this.#parts.hearing.speechEnded();
    this.#parts.floor.question.answer.close();
  }

  /** What cut the agent off had no words in it, so it was an echo or a cough. */
  #resumeSoon(): void {
    const { floor, deadAir, speaking, run } = this.#parts;
    if (speaking.playback.playing) return;
    const { view, lastSaid } = floor;
    const question = view.readBack ? undefined : (view.say ?? view.prompt);
    deadAir.hurry(lastSaid.texts.join(" ") || question || run.language.lines.sayAgain);
  }

  #insist(turn: Turn): void {
    turn.tolerated = false;
    if (this.#parts.floor.listens) this.#takeFloor();
  }

  #takeFloor(): void {
    const { floor, speaking, wake } = this.#parts;
    this.#patience.callerSpoke();
    this.#parts.deadAir.restart();
    this.#parts.delay.turnBegan();
    floor.newCallerTurn(randomUUID());
    floor.question.reading?.cut();
    floor.cutIn = speaking.interrupt();
    wake();
  }
}
