import { randomUUID } from "node:crypto";
import { MORE_THAN_YES } from "../core/consent.ts";
import { YES } from "../core/forms/actions.ts";
import { hintIsForCaller } from "../core/input.ts";
import { keypadHelp } from "../core/keypad-help.ts";
import { PERSON } from "../core/repair.ts";
import { type Exchange, takeAction } from "../membrane/membrane.ts";
import { claimsDeed, NUDGE } from "./claims.ts";
import { afterDispatch, toolCalls } from "./dispatch.ts";
import type { Parts } from "./parts.ts";
import type { Question } from "./question.ts";

/** Replies with tool calls in a row, with no word from the caller, before the model is made to stop. */
const MAX_TOOL_ROUNDS = 6;
/** How often a model is put right on one question before the caller is offered another way. */
export const MAX_NUDGES = 2;

/** Counts a fault against the model. True when it has had its nudges. */
function strikesOut(question: Question): boolean {
  return ++question.strikes % (MAX_NUDGES + 1) === 0;
}

/** A model's replies: it runs their tool calls, and sees that the caller is neither left in silence nor stuck. */
export class Replies {
  readonly #parts: Parts;
  /** The turn of the caller that the counts are for. */
  #turn = { id: "", rounds: 0, refusals: 0, nudged: false, acted: false };

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** `ahead`: it comes before the state's own words, so the question stays to be put and nothing can answer it. */
  async reply(ahead = false): Promise<void> {
    const { floor, voice, speaking, keys, run, clock, watcher } = this.#parts;
    const { view, question, correlationId, owesAnswer: answering } = floor;
    const { session } = voice;
    if (this.#turn.id !== correlationId)
      this.#turn = { id: correlationId, rounds: 0, refusals: 0, nudged: false, acted: false };
    const opening = !question.opened && !ahead;
    if (opening && question.sprung) {
      question.answeredEarly ||= answering;
      keys.abandon(view);
    }
    // Nothing that the caller has said so far is a yes or a no to this.
    if (opening && view.guidance?.keys?.[YES]) question.answeredEarly = true;
    question.opened ||= opening;
    floor.owesAnswer = floor.owesResult = false;
    if (!session) return;
    if (this.#turn.rounds >= MAX_TOOL_ROUNDS) return this.#giveUp(question);
    const unheard = answering && floor.typed.length === 0 && !voice.hears(view.language.locale);
    for (const text of floor.typed.splice(0)) voice.tell({ from: "caller", text });

    let words = "";
    const [work, model] = [{ correlationId, since: clock.now() }, voice.name];
    const reply = await speaking
      .reply(session, {
        began: () => floor.question.overtake(),
        said(text) {
          words += ` ${text}`;
          voice.history.add({ from: "agent", text });
          floor.lastSaid.note(text, "reply");
        },
        // This session's own item is truncated, but a later one has only the history to go by.
        cut: () =>
          voice.history.add({ from: "system", text: "The caller cut in before the end of that reply." }),
        unheard() {
          if (opening) question.opened = false;
        },
      })
      .catch(async (error: unknown) => {
        watcher?.replied(work, model, "failed");
        floor.owesAnswer ||= answering;
        if (await voice.retries(session, error)) floor.owesResult = true;
      });
    if (!reply) return;
    watcher?.replied(work, model, reply.interrupted ? "interrupted" : "completed");
    voice.worked();
    floor.inPassing &&= !reply.spoke && reply.calls.length > 0;
    const own = view.say ?? run.language.lines.holding;
    if (ahead && !question.reading && !reply.interrupted && words.includes(own)) question.opened = true;
    if (reply.calls.length > 0) {
      const mayRun = (): boolean => !reply.interrupted && floor.correlationId === correlationId;
      const early = ahead || question.answeredEarly || floor.transferTurn === correlationId;
      const turn = early ? view.turn - 1 : view.turn;
      const evidence = () => question.answer.spokenEvidence(this.#parts.clock);
      floor.owesResult = true;
      const exchanges = await toolCalls(
        this.#parts,
        session,
        reply.calls,
        { turn, correlationId, evidence, locale: view.language.locale },
        mayRun,
      );
      afterDispatch(this.#parts);
      this.#turn.rounds += 1;
      const gathers = view.actions.some(({ form }) => form);
      floor.inPassing ||= exchanges.some(
        ({ tool, output }) => output.result !== undefined && (gathers || run.flow.asides.has(tool)),
      );
      if (!ahead && mayRun() && floor.question === question) await this.#judge(question, exchanges);
      this.#turn.acted ||= exchanges.some(({ output }) => output.success);
    } else if (!ahead && !reply.interrupted && floor.question === question) {
      if (unheard && !question.reading) floor.askAgain();
      else if (!reply.spoke) this.#fillSilence(answering);
      else if (!opening && !question.followsDeed && claimsDeed(words)) await this.#nudge(question);
    }
  }

  async #judge(question: Question, exchanges: Exchange[]): Promise<void> {
    const { floor, run } = this.#parts;
    const { guidance, actions } = floor.view;
    const outputs = exchanges.map(({ output }) => output);
    if (outputs.some(({ success }) => success !== false)) {
      const toTell = outputs.some(({ result, reason }) => result !== undefined || hintIsForCaller(reason));
      // A request that was added at a read-back has its own line, and then the question is put again.
      if (question.asksConsent && floor.lines.length > 0 && !toTell) floor.owesResult = false;
      return;
    }
    const first = this.#turn.refusals++ === 0;
    // A caller's own mistake is no fault of the model's, until it sends it again. A form allows only so many.
    const miss = exchanges.some(
      ({ args, output: { reason, hint } }) =>
        guidance?.asking &&
        args.action === guidance.asking.action &&
        reason === "invalid_params" &&
        hint !== run.language.lines.agendaFull,
    );
    if (first && !miss && outputs.every(({ reason }) => hintIsForCaller(reason))) return;
    if (strikesOut(question)) return this.#giveUp(question);
    if (
      first &&
      actions.some(({ form }) => form) &&
      outputs.some(({ hint }) => hint?.startsWith(MORE_THAN_YES))
    )
      return;
    if (
      outputs.some(({ reason }) => reason === "needs_consent" || reason === "not_heard") &&
      question.reading
    ) {
      floor.owesResult = false;
      if (question.reading.complete) floor.queueLine(run.language.lines.needsAnswer);
    }
  }

  /** A claim may be true of something done earlier, so the model is asked once in a turn, and may stand by it. */
  async #nudge(question: Question): Promise<void> {
    const { floor, voice } = this.#parts;
    if (this.#turn.nudged || this.#turn.acted || floor.view.actions.length === 0) return;
    if (strikesOut(question)) return this.#giveUp(question);
    this.#turn.nudged = true;
    voice.session?.tell({ from: "system", text: NUDGE });
    floor.owesResult = true;
  }

  #fillSilence(answering: boolean): void {
    const { floor, run } = this.#parts;
    const { view, question } = floor;
    const { lines } = run.language;
    if (this.#turn.nudged || !floor.listens || (question.reading && !question.reading.complete)) return;
    // The agent's own echo, or a cough, has cut it off.
    if (answering && floor.cutIn) floor.repeat();
    else if (question.asksConsent) floor.queueLine(lines.needsAnswer);
    else if (view.working) floor.queueLine(lines.stillHolding);
    else if (view.say ?? view.prompt) floor.queueLine(view.say ?? view.prompt ?? "");
    else if (!view.awaitsSpoken) floor.queueLine(answering ? lines.sayAgain : lines.howCanIHelp);
  }

  /** First the keypad, and if there is none or that has been tried, a person. */
  async #giveUp(question: Question): Promise<void> {
    const { floor, run } = this.#parts;
    const { view, correlationId } = floor;
    floor.owesResult = false;
    if (!floor.listens) return;
    const help = keypadHelp(view);
    floor.queueLine(run.language.lines.stuck);
    const hasPerson = run.flow.targets.has(PERSON) || run.flow.machine.events.includes("call.ask_for_person");
    if (hasPerson && floor.transferTurn !== correlationId && (!help || question.offeredKeypad)) {
      const reason = "The model could not get past this question.";
      const request = { id: `stuck:${randomUUID()}`, action: "call.ask_for_person", params: {}, reason };
      const { output } = await takeAction(
        run,
        { ...request, source: "call" },
        { turn: view.turn, correlationId },
      );
      if (output.success) return;
    }
    question.offeredKeypad = true;
    floor.queueLine(help);
    if (!question.reading) floor.queueLine(view.say ?? view.prompt ?? "");
  }
}
