import { randomUUID } from "node:crypto";
import { hintIsForCaller } from "../core/input.ts";
import { NO_WALK, needsGuiding } from "../core/key-walk.ts";
import type { KeyReading } from "../core/keypad.ts";
import { keypadQuestion } from "../core/keypad-help.ts";
import { isBuiltIn } from "../core/repair.ts";
import { complaintOf, parseParams } from "../core/values/params.ts";
import { hasSecrets } from "../membrane/conceal.ts";
import { takeAction } from "../membrane/membrane.ts";
import { HIDDEN } from "./call-event.ts";
import { afterDispatch, show } from "./dispatch.ts";
import type { KeyEntry } from "./key-buffer.ts";
import type { Parts } from "./parts.ts";

/** Whether the question is put in fixed words that name the keys, and not by the model. */
export function asksByKeys({ floor, voice }: Parts): boolean {
  const { view } = floor;
  if (view.working || !floor.listens) return false;
  const chosen = floor.byKeypad && !floor.owesAnswer;
  // Keys for a secret do not count as choosing the keypad, but a walk that holds one has no other way.
  const walks = (chosen || view.secret === "keyed") && needsGuiding(view);
  const wanted = walks || !voice.hears(view.language.locale) || (chosen && view.guidance !== undefined);
  return wanted && keypadQuestion(view) !== "";
}

export async function takeKeys(parts: Parts, entry: KeyEntry): Promise<void> {
  const { floor, keys, hearing, run } = parts;
  const { view, question } = floor;
  const { reading } = entry;
  const { ended } = keys;
  keys.consume(entry);
  hearing.cutShort();
  floor.owesAnswer = floor.owesResult = false;
  // Keys that come while there is nothing to answer are meant for a later question, even a 0.
  const own = reading.kind === "onward" || (reading.kind === "action" && !isBuiltIn(reading.action));
  if (!view.working && view.actions.length === 0 && reading.kind === "meaningless") return;
  if (keys.empty) parts.delay.turnEnded({ via: "keypad", ...ended }, floor.correlationId);
  if (!own && view.working) return floor.queueLine(run.language.lines.stillHolding);
  floor.keyed();
  const text = mayBeSecret(parts, entry) ? HIDDEN : entry.keys;
  parts.emit({ type: "transcript", from: "caller", via: "keypad", text });
  const complaint = reading.kind === "onward" ? walkOn(parts, reading) : await sendKeys(parts, reading, text);
  afterDispatch(parts);
  if (!floor.listens) return;
  if (complaint !== undefined) {
    // What was keyed ahead was meant for the next field, so the end of it must not be taken for this one.
    if (reading.kind === "onward") keys.abandon(view);
    else keys.clear();
    floor.queueLine(complaint);
  }
  const walking = floor.question === question && question.walk !== NO_WALK;
  if (walking && keys.empty) floor.queueLine(keypadQuestion(floor.view, question.walk));
  else if (complaint !== undefined && !floor.question.reading) floor.askAgain();
}

/** Gives what to tell the caller when the entry was no good. */
function walkOn(
  { floor, clock }: Parts,
  { walk, entered }: Extract<KeyReading, { kind: "onward" }>,
): string | undefined {
  const { language } = floor.view;
  const parsed =
    entered &&
    (entered.value.secret?.inner ?? entered.value).parse(entered.raw, { language, now: clock.now() });
  if (entered && parsed && !parsed.ok) return complaintOf(entered.name, entered.value, parsed, language);
  floor.question.walk = walk;
  floor.question.opened = true;
  return undefined;
}

async function sendKeys(
  parts: Parts,
  reading: Exclude<KeyEntry["reading"], { kind: "onward" }>,
  text: string,
): Promise<string | undefined> {
  const { run, floor, voice } = parts;
  const { view, question, correlationId } = floor;
  if (reading.kind === "meaningless") return run.language.lines.wrongKey;

  const { action, params } = reading;
  const request = { id: `keypad:${randomUUID()}`, action, params, reason: "The caller keyed it in." };
  const origin = { turn: view.turn, correlationId, evidence: async () => question.answer.keyEvidence() };
  const { success, reason, hint } = show(
    parts,
    "keypad",
    await takeAction(run, { ...request, source: "keypad" }, origin),
  );
  // Only the last field can be invalid, and it alone is asked for again.
  if (reason !== "invalid_params") question.walk = NO_WALK;
  voice.tell({
    from: "keypad",
    text: `The caller keyed ${text}, and the machine ${success ? "took" : "refused"} ${action}.`,
  });
  const { lines } = run.language;
  if (reason === "unavailable") return run.inDoubt ? undefined : lines.unavailable;
  // That hint is written for a model, in English.
  if (reason === "flow_error" && run.language.locale !== "en") return lines.unavailable;
  if (reason === "needs_consent") return question.asksConsent ? lines.tooSoon : lines.notNow;
  return hintIsForCaller(reason) ? hint : undefined;
}

/** An entry that fits nothing may be an id with the PIN keyed straight after it, or a PIN keyed too soon. */
function mayBeSecret({ run: { view, flow }, clock }: Parts, { reading, keys }: KeyEntry): boolean {
  if (view.secret) return true;
  if (!hasSecrets(flow)) return false;
  const setting = { language: view.language, now: clock.now() };
  if (reading.kind === "onward")
    return keys.length > 1 && !reading.entered?.value.parse(reading.entered.raw, setting).ok;
  if (reading.kind !== "action") return true;
  const { params = {}, form } = view.actions.find(({ name }) => name === reading.action) ?? {};
  const wanted = form
    ? Object.entries(params).filter(([name]) => name in reading.params)
    : Object.entries(params);
  return !parseParams(Object.fromEntries(wanted), reading.params, setting).ok;
}
