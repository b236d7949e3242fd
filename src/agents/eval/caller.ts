import { z } from "zod";
import type { ModelAccount, ModelSettings, Spend } from "../../core/text-model.ts";
import type { Clock } from "../../host/clock.ts";
import { type Answer, ask, type Reading, readJson, type Turn } from "../ask.ts";
import { MAX_TYPED_LENGTH } from "../chat/chat.ts";
import { persist } from "../chat/persist.ts";
import { jsonSchemaOf } from "../json-schema.ts";

const RULES = `You play a person who has rung a business. Each user message is what its phone agent has just said.
- Answer as that person would, in a short sentence. Use only the facts below, and say so if you lack one.
- When you are asked to key in a PIN or another secret, say its digits and nothing else.
- Answer with JSON: {"say": "your words", "hangUp": false}.
- Once you have what you rang for, or it is clear that you cannot get it, answer {"say": "", "hangUp": true}.`;

const moveShape = z.object({ say: z.string().max(MAX_TYPED_LENGTH), hangUp: z.boolean() });
const format = jsonSchemaOf(moveShape, "A caller's move");

export type Move = z.infer<typeof moveShape>;

function read({ text }: Answer): Reading<Move> {
  const reading = readJson(text, moveShape);
  const idle = "value" in reading && !reading.value.hangUp && !reading.value.say.trim();
  return idle ? { invalid: "Say something, or hang up." } : reading;
}

/** A model that plays a caller. It knows its part and the agent's words, and nothing of the flow or the judging. */
export class Caller {
  readonly spends: Spend[] = [];
  readonly #instructions: string;
  readonly #account: ModelAccount;
  readonly #clock: Clock;
  readonly #turns: Turn[] = [];

  constructor(part: string, settings: ModelSettings, clock: Clock) {
    this.#instructions = `${RULES}\n\n# Who you are\n${part}`;
    this.#account = { settings, book: async (_, it) => void this.spends.push(it), booked: async () => [] };
    this.#clock = clock;
  }

  async answer(heard: string, stop: AbortSignal): Promise<Move> {
    this.#turns.push({ user: heard || "(Silence.)" });
    const question = { instructions: this.#instructions, turns: this.#turns, format, read };
    const { value } = await persist(this.#clock, stop, (signal) =>
      ask(question, { account: this.#account, signal, now: this.#clock.now() }),
    );
    this.#turns.push({ assistant: JSON.stringify(value) });
    return value;
  }
}
