import { digestOf, sameJson } from "./digest.ts";
import type { Flow } from "./flow.ts";
import type { Evidence } from "./input.ts";
import type { Json, JsonObject } from "./json.ts";
import { isPlainYes, type Phrases } from "./phrases.ts";
import { valueAt } from "./template.ts";
import { findPhrase, wordsOf } from "./words.ts";

/** A text that the caller must hear, with the context values that were filled into it. */
export interface ReadBack {
  text: string;
  values: JsonObject;
  digest: string;
}

/** What a caller has agreed to, and not yet used up. */
export interface Consent {
  action: string;
  digest: string;
  values: JsonObject;
  /** Those that it may still start. */
  effects: string[];
  /** For a plan: the digest of the input that each of those must have. */
  inputs?: string[];
}

/** An effect was about to start without the consent that the flow asks for. */
export class ConsentError extends Error {
  override name = "ConsentError";
}

export function requiredText(text: string, values: JsonObject): ReadBack {
  const sorted = Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1));
  return { text, values, digest: digestOf([text, sorted]) };
}

export function effectsListedBy(flow: Flow, action: string): readonly string[] {
  const consent = flow.actions.get(action)?.consent;
  return typeof consent === "object" ? consent.effects : [];
}

/** What a consent that is given now would allow. */
export function coveredBy(
  flow: Flow,
  action: string,
  context: JsonObject,
): Pick<Consent, "effects" | "inputs"> {
  const plan = flow.actions.get(action)?.plan?.(structuredClone(context));
  return plan
    ? { effects: plan.map(({ effect }) => effect), inputs: plan.map(({ input }) => digestOf(input)) }
    : { effects: [...effectsListedBy(flow, action)] };
}

const NOT_A_YES = "The caller's answer was not a plain yes.";
export const MORE_THAN_YES = `${NOT_A_YES} If they asked for something more, and there is an action for it, take that now.`;

/** A speakerphone can send the end of the question back, and "...do you accept" ends in a yes. */
const ECHO_MS = 300;

/** Why this is no proof that the caller agreed to a text which ended at `askedAt`. */
export function objectionTo(
  phrases: Phrases,
  evidence: Evidence | undefined,
  text: string,
  askedAt: number,
): string | undefined {
  if (!evidence) return "The caller has not answered the question.";
  if (evidence.beganAt < askedAt) return "The caller's answer began before the question was over.";
  if (evidence.inReplyTo !== "question")
    return "Something else was said between the question and the answer.";
  if (evidence.via === "keypad") return undefined;
  if (evidence.transcript === null) return "There is no sure transcript of the caller's answer.";
  const words = wordsOf(evidence.transcript);
  const echoes = words.length > 0 && wordsOf(text).slice(-words.length).join() === words.join();
  if (echoes && evidence.via === "speech" && evidence.beganAt < askedAt + ECHO_MS) {
    return "The caller's answer may be an echo of the question.";
  }
  if (isPlainYes(evidence.transcript, phrases)) return undefined;
  const opensWithYes = phrases.yes.some((yes) => findPhrase(words, yes) === 0);
  return opensWithYes ? MORE_THAN_YES : NOT_A_YES;
}

export function stillHolds({ values }: Consent, context: unknown): boolean {
  return Object.entries(values).every(([path, value]) => sameJson(valueAt(context, path), value));
}

/** Takes one use of `effect` from the consent of every action that lists it, and gives their digests. */
export function spend(
  flow: Flow,
  consents: readonly Consent[],
  effect: string,
  input: Json,
): { left: Consent[]; digests: string[] } {
  let left = [...consents];
  const digests: string[] = [];
  for (const action of flow.actions.keys()) {
    if (!effectsListedBy(flow, action).includes(effect)) continue;
    const placeIn = ({ effects, inputs }: Consent): number =>
      effects.findIndex((name, at) => name === effect && (!inputs || inputs[at] === digestOf(input)));
    const held = left.find((it) => it.action === action && placeIn(it) >= 0);
    if (!held) {
      throw new ConsentError(`${effect} needs the consent of ${action}, which is missing, void or spent.`);
    }
    const rest = {
      ...held,
      effects: held.effects.toSpliced(placeIn(held), 1),
      ...(held.inputs && { inputs: held.inputs.toSpliced(placeIn(held), 1) }),
    };
    left = left.flatMap((it) => (it !== held ? [it] : rest.effects.length > 0 ? [rest] : []));
    digests.push(held.digest);
  }
  return { left, digests };
}
