import { z } from "zod";
import { type Effect, effect, UnknownOutcomeError } from "../../core/effect.ts";
import { sentByCommand } from "../../core/senders.ts";
import { integer } from "../../core/values/integer.ts";
import { optional } from "../../core/values/optional.ts";
import { text } from "../../core/values/text.ts";
import type { Value } from "../../core/values/value.ts";
import { agent } from "../agent.ts";
import { instructions } from "./instructions.ts";
import { MAX_DRAFT_CHARS, MAX_PROCEDURE_CHARS, MAX_ROUNDS } from "./limits.ts";
import { pressOf } from "./press.ts";

export interface Draft {
  definition: string;
  /** Empty if the model may choose. */
  name: string;
  procedure: string;
  notes: string[];
}

export type Examination =
  | { sound: false; findings: string; diagram: string }
  | { sound: true; name: string; definition: string; diagram: string; reach: string[]; check: string };

/** Above the publisher's own limit on a check. */
const PRESS_MS = 90_000;
const DRAFT_MS = 10 * 60_000;

// Its parsers take a while to load, and no other agent has a use for them.
const examiner = () => import("./examine.ts");

function longText(): Value<string> {
  return {
    ...text(),
    schema: { type: "string", minLength: 1, maxLength: MAX_PROCEDURE_CHARS },
    parse: (raw) =>
      typeof raw === "string" && raw.trim() && raw.length <= MAX_PROCEDURE_CHARS
        ? { ok: true, value: raw }
        : { ok: false, hint: `must be a text of up to ${MAX_PROCEDURE_CHARS} characters.` },
  };
}

/**
 * The inputs, effects and action of a flow that `ringfence charter` runs. `draft` asks a model for a data flow, `examine`
 * reads and checks that text, and `publish` gives it to calls. Under any other command `examine` gives null, and
 * the flow should then wait for the action `TAKE_UP`, which `ringfence charter` sends.
 *
 * @example
 * const { inputs, effects, actions } = chartering();
 * export default defineFlow({ name: "charter", calls: false, inputs, effects, actions, machine });
 */
export function chartering() {
  const draft = agent({
    instructions: instructions(),
    input: z.object({
      procedure: z.string(),
      registry: z.string(),
      name: z.string(),
      round: z.int(),
      lastDraft: z.string(),
      findings: z.string(),
      diagram: z.string(),
      notes: z.array(z.string()),
    }),
    output: z.object({
      definition: z.string().min(1).max(MAX_DRAFT_CHARS),
      remarks: z.array(z.string().max(1_000)).max(20),
    }),
    outcomes: { drafted: ({ round }) => ({ definition: `name: draft-${round}`, remarks: [] }) },
    timeoutMs: DRAFT_MS,
  });

  const examine: Effect<Draft, Examination | null> = effect<Draft, Examination | null>(
    async (given) => {
      const press = pressOf(examine);
      return press ? (await examiner()).examineDraft(given, press) : null;
    },
    {
      readOnly: true,
      timeoutMs: PRESS_MS,
      outcomes: {
        sound: ({ definition }) => ({
          sound: true,
          name: "draft",
          definition: `${definition}\n`,
          diagram: "stateDiagram-v2",
          reach: [],
          check: "It is sound.",
        }),
        unsound: () => ({ sound: false, findings: "It has a dead end.", diagram: "stateDiagram-v2" }),
        elsewhere: null,
      },
    },
  );

  const publish: Effect<{ definition: string; by: string }, { version: number }> = effect(
    async ({ definition, by }: { definition: string; by: string }) => {
      const press = pressOf(publish);
      // This node has taken the work over from a command that died, perhaps after it had published.
      if (!press) throw new UnknownOutcomeError("Only ringfence charter can publish a draft.");
      return { version: await press.publish((await examiner()).readDraft(definition), by) };
    },
    { timeoutMs: PRESS_MS, outcomes: { published: { version: 1 } } },
  );

  return {
    inputs: {
      procedure: longText(),
      registry: longText(),
      name: optional(text()),
      rounds: integer({ min: 1, max: MAX_ROUNDS }),
    },
    effects: { draft, examine, publish },
    actions: {
      TAKE_UP: sentByCommand({
        description: "ringfence charter has the run, with its registry and its model",
      }),
    },
  };
}
