import { sameJson } from "../core/digest.ts";
import type { Flow } from "../core/flow.ts";
import type { Evidence, Source } from "../core/input.ts";
import { isRecord, type Json } from "../core/json.ts";
import { isPlainYes } from "../core/phrases.ts";
import { isRepair } from "../core/repair.ts";
import { NUMBER_WORDS } from "../core/values/number-words.ts";
import type { Value } from "../core/values/value.ts";
import type { Run } from "../runtime/run.ts";

// Longer than any plain yes, so that cutting an answer short cannot make one of it.
const MAX_TRANSCRIPT_LENGTH = 500;
/** Each number that may be spare costs a parse. */
const MAX_NUMBERS = 40;

// A caller can give a secret early, and a model can put one in the wrong place. So in a flow that has
// secrets, nothing is recorded unless it fits a declared parameter.

/** For a form, null would mean that the field was not given. */
const UNFIT = { unfit: true };

const secretive = new WeakMap<Flow, boolean>();

export function hasSecrets(flow: Flow): boolean {
  const known = secretive.get(flow);
  if (known !== undefined) return known;
  const has = [...flow.actions.values()].some(({ params = {} }) =>
    Object.values(params).some(({ secret }) => secret),
  );
  secretive.set(flow, has);
  return has;
}

/** A parser finds its value among other words, as in "tomorrow, and my PIN is 4321". */
function withoutSpareNumbers({ flow, language, services }: Run, value: Value, given: Json): Json {
  const setting = { language, now: services.clock.now() };
  const meant = value.parse(given, setting);
  // `within` puts a part back into the whole.
  const trim = (part: Json, within: (other: Json) => Json): Json => {
    if (Array.isArray(part))
      return part.map((item, at) => trim(item, (other) => within(part.with(at, other))));
    if (isRecord(part)) {
      const trimmed = (name: string, item: Json): Json =>
        trim(item, (other) => within({ ...part, [name]: other }));
      return Object.fromEntries(Object.entries(part).map(([name, item]) => [name, trimmed(name, item)]));
    }
    if (typeof part !== "string") return part;
    const numbers = [...part.matchAll(/\S+/g)].filter(([word]) => concealNumbers(flow, word) !== word);
    // From the end, so that the places of the others hold.
    return numbers.slice(-MAX_NUMBERS).reduceRight((text, { 0: word, index }) => {
      const less = (text.slice(0, index) + text.slice(index + word.length)).trimEnd();
      return sameJson(value.parse(within(less), setting), meant) ? less : text;
    }, part);
  };
  return trim(given, (whole) => whole);
}

/** A look-up's params as the journal may hold them. A Mastra tool checks its own, so those are kept. */
export function concealLookup(run: Run, tool: string, given: Json): Json {
  if (!hasSecrets(run.flow) || given === null) return given;
  const { lookups, language } = run.view;
  const lookup = lookups.find(({ name }) => name === tool);
  if (!lookup) return {};
  const declared = lookup.params;
  if (!declared) return given;
  if (!isRecord(given)) return "(not an object)";
  const conceal = (name: string, raw: Json): Json => {
    const value = Object.hasOwn(declared, name) ? declared[name] : undefined;
    const parsed = value?.parse(raw, { language, now: run.services.clock.now() });
    return value && parsed && (parsed.ok || parsed.question) ? withoutSpareNumbers(run, value, raw) : UNFIT;
  };
  return Object.fromEntries(Object.entries(given).map(([name, raw]) => [name, conceal(name, raw)]));
}

/** An action's params as the machine and the journal may hold them, with each secret swapped for a handle. */
export function concealParams(run: Run, action: string, given: Json, source: Source): Json {
  if (!hasSecrets(run.flow) || given === null) return given;
  const { actions, repairs, language } = run.view;
  const { params: declared, form } = [...actions, ...repairs].find(({ name }) => name === action) ?? {};
  if (!declared || isRepair(action)) return {};
  if (!isRecord(given)) return "(not an object)";

  const mayBeRecorded = (name: string, value: Value, raw: Json): boolean => {
    const parsed = value.parse(raw, { language, now: run.services.clock.now() });
    if (parsed.ok) return true;
    // A few digits may be a PIN, unless they answer a question about this very field.
    return (
      parsed.question !== undefined ||
      (form?.asking === name && source !== "keypad" && (parsed.keep !== undefined || form.continues))
    );
  };
  const conceal = (name: string, raw: Json): Json => {
    const value = Object.hasOwn(declared, name) ? declared[name] : undefined;
    if (!value?.secret) {
      if (!value || !mayBeRecorded(name, value, raw))
        return form && raw !== null && raw !== "" ? UNFIT : null;
      // What an answer adds to an earlier one cannot be told from the answer alone.
      return form?.asking === name && form.continues ? raw : withoutSpareNumbers(run, value, raw);
    }
    const parsed = value.secret.spoken || source === "keypad" ? value.secret.inner.parse(raw) : undefined;
    return parsed?.ok ? run.secrets.conceal(parsed.value) : null;
  };
  return Object.fromEntries(Object.entries(given).map(([name, raw]) => [name, conceal(name, raw)]));
}

/** A plain yes is kept as it is. In any other answer a number becomes a word, so that it is still no plain yes. */
export function concealEvidence({ flow, language }: Run, evidence: Evidence): Evidence {
  if (evidence.via === "keypad" || evidence.transcript === null) return evidence;
  if (isPlainYes(evidence.transcript, language.phrases)) return evidence;
  const transcript = concealNumbers(flow, evidence.transcript).replace(/#+/g, "(number)");
  return { ...evidence, transcript: transcript.slice(0, MAX_TRANSCRIPT_LENGTH) };
}

/** A model's free text, with no number in it in any spelling. */
export function concealNumbers(flow: Flow, text: string): string {
  if (!hasSecrets(flow)) return text;
  return text.replace(/\d|\p{L}+/gu, (word) =>
    /\d/.test(word) || NUMBER_WORDS.has(word.toLowerCase()) ? "#" : word,
  );
}
