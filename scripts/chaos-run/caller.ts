import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../src/core/errors.ts";
import type { SimulatedCall } from "../../src/testing/index.ts";
import type { CallRecord } from "./facts.ts";
import { demodulate, spoken } from "./modem.ts";
import type { Customer } from "./plan.ts";
import { ANYTHING_ELSE, type Question, questionIn, TERMS } from "./questions.ts";
import { holdsWithin } from "./wait.ts";

/** Past the agent's own reprompt, so that a caller gives up only on a line that is dead. */
const PATIENCE_MS = 45_000;
const LONGEST_CALL_MS = 180_000;
const PAUSE_MS = 120;

/** Answers whatever was asked last, so a question that is put again after a crash is answered again. */
class Caller {
  readonly #customer: Customer;
  readonly #phone: SimulatedCall;
  readonly #record: CallRecord;
  #listenedMs = 0;
  #answers = 0;

  constructor(customer: Customer, phone: SimulatedCall, record: CallRecord) {
    this.#customer = customer;
    this.#phone = phone;
    this.#record = record;
  }

  async converse(): Promise<CallRecord["outcome"]> {
    const phone = this.#phone;
    const over = (): boolean => phone.status === "completed";
    const spokenTo = (): boolean => over() || (!phone.playing && phone.playedMs > this.#listenedMs);
    let question: Question | undefined;
    while (
      Date.now() - this.#record.startedAt < LONGEST_CALL_MS &&
      (await holdsWithin(PATIENCE_MS, spokenTo))
    ) {
      await sleep(PAUSE_MS);
      if (phone.playing) continue;
      question = this.#listen();
      if (over())
        return this.#record.heard.some((text) => questionIn(text) === ANYTHING_ELSE)
          ? "completed"
          : "cut off";
      if (question && (await this.#answer(question)) === "leaving") {
        await phone.hangUp();
        this.#listen();
        return "hung up";
      }
    }
    this.#listen();
    await phone.hangUp();
    return "left up";
  }

  /** Gives the question with which the agent's latest words ended. */
  #listen(): Question | undefined {
    const known = this.#record.heard.length;
    this.#listenedMs = this.#phone.playedMs;
    this.#record.heard = demodulate(this.#phone.heard());
    return this.#record.heard.slice(known).map(questionIn).findLast(Boolean);
  }

  async #answer(question: Question): Promise<"leaving" | "staying"> {
    const { intent, speaks, hangUpAfterMs } = this.#customer;
    const { words, keys } = question.answer(this.#customer);
    const accepting = question === TERMS && intent !== "decline";
    const leaving = accepting && intent === "accept and hang up";
    this.#record.accepted ||= accepting;
    // A spoken turn ends only after a silence, so it takes a key to hang up within the transfer.
    if (words && speaks[this.#answers++ % speaks.length] && !leaving) {
      await this.#phone.speak(spoken(words));
      return "staying";
    }
    // All at once, as Telnyx's double would otherwise wait for the reply to a webhook after each key.
    const pressed = Promise.all([...keys].map((key) => this.#phone.press(key)));
    await (leaving ? sleep(hangUpAfterMs) : pressed);
    return leaving ? "leaving" : "staying";
  }
}

/** Makes the customer's call. Never rejects. */
export async function makeCall(customer: Customer, dial: () => Promise<SimulatedCall>): Promise<CallRecord> {
  const record: CallRecord = {
    customerId: customer.id,
    carrier: customer.carrier,
    startedAt: Date.now(),
    endedAt: Date.now(),
    heard: [],
    accepted: false,
    outcome: "unanswered",
  };
  try {
    const phone = await dial();
    record.callId = phone.id;
    record.outcome = "left up";
    record.outcome = await new Caller(customer, phone, record).converse();
  } catch (error) {
    record.error = messageOf(error);
  }
  return { ...record, endedAt: Date.now() };
}
