import { messageOf } from "../core/errors.ts";
import type { Evidence, RefusalReason, Source, Verdict } from "../core/input.ts";
import { isRecord, type Json, type JsonObject } from "../core/json.ts";
import type { Locale } from "../core/language.ts";
import { CHANGE_LANGUAGE } from "../core/language-change.ts";
import { isUsable } from "../core/values/params.ts";
import type { View } from "../core/view.ts";
import { whereThrown } from "../host/where-thrown.ts";
import type { Run } from "../runtime/run.ts";
import { modelActions, modelRepairs, nextStep } from "./briefing.ts";
import { concealEvidence, concealLookup, concealNumbers, concealParams } from "./conceal.ts";
import { runLookup } from "./lookup.ts";

/** How long a result waits for an effect, so that a quick one needs no holding line. */
export const QUICK_EFFECT_MS = 1_500;

const MAX_ARGUMENTS_LENGTH = 16_000;
const MAX_NAME_LENGTH = 100;
const MAX_REASON_LENGTH = 300;
const OUR_FAULT = "Something went wrong on our side.";

export interface ToolCall {
  id: string;
  name: string;
  /** JSON text, as the model wrote it. */
  arguments: string;
}

/** Where a request came from: the view's turn that it was made under, and the caller's turn behind it. */
export interface Origin {
  turn: number;
  correlationId: string;
  /** That view's language. */
  locale?: Locale;
  /** Asked for by a consent action alone. It may wait briefly, as a transcript can trail the tool call. */
  evidence?(): Promise<Evidence | undefined>;
}

export type ToolResult = {
  state: string;
  availableActions: string[];
  /** Actions too, which every flow has. */
  availableRepairs: string[];
  availableTools: string[];
  context: JsonObject;
  next: string;
  success?: boolean;
  /** `unavailable`: the journal or the look-up failed. */
  reason?: RefusalReason | "unavailable";
  hint?: string;
  /** What a look-up found. */
  result?: Json;
};

/** A request as it may be shown and logged, with what came of it. */
export interface Exchange {
  tool: string;
  args: JsonObject;
  output: ToolResult;
}

export function currentState(view: View): ToolResult {
  return {
    state: view.state,
    availableActions: modelActions(view).map(({ name }) => name),
    availableRepairs: modelRepairs(view).map(({ name }) => name),
    availableTools: view.lookups.map(({ name }) => name),
    context: view.context,
    next: nextStep(view),
  };
}

function resultOf(run: Run, verdict: Verdict): ToolResult {
  const problem = run.view.guidance?.problem;
  if (verdict.accepted)
    return { success: true, ...(problem && { hint: problem }), ...currentState(run.view) };
  // An exception's text is for the developer. It may hold what the state does not reveal.
  const hint = verdict.reason === "flow_error" ? `${OUR_FAULT} Nothing was changed.` : verdict.hint;
  return { success: false, reason: verdict.reason, hint, ...currentState(run.view) };
}

function unavailable(run: Run, origin: Origin, error: unknown, hint: string): ToolResult {
  run.services.log.error(
    {
      correlationId: origin.correlationId,
      error: run.loggable(messageOf(error)),
      thrown: whereThrown(error),
    },
    "A tool call failed.",
  );
  return { success: false, reason: "unavailable", hint: `${OUR_FAULT} ${hint}`, ...currentState(run.view) };
}

/** Text that is not JSON is passed on as a string, which no action or look-up accepts. */
function parseJson(text: string): Json {
  if (text.length > MAX_ARGUMENTS_LENGTH) return "(too long)";
  try {
    return JSON.parse(text.trim() || "{}") as Json;
  } catch {
    return "(not JSON)";
  }
}

/** A model may pass on the caller's words, such as "double five oh", where the value itself is wanted. */
function spokenParams({ view, services }: Run, action: string, given: Json): Json {
  const { language } = view;
  const { params: declared = {}, form } = view.actions.find(({ name }) => name === action) ?? {};
  if (!isRecord(given)) return given;
  const plain = (name: string, raw: Json): Json => {
    const value = Object.hasOwn(declared, name) ? declared[name] : undefined;
    if (!value || value.menu || typeof raw !== "string" || !/\p{L}/u.test(raw)) return raw;
    const setting = { language, now: services.clock.now() };
    if (isUsable(value, raw, setting)) return raw;
    const found = value.fromWords(raw, language);
    return found !== undefined && isUsable(value, found, setting) ? found : raw;
  };
  // The tool has every action's fields, and a model may send those of another form empty.
  const sent = Object.entries(given).filter(([, raw]) => !form || (raw !== null && raw !== ""));
  return Object.fromEntries(sent.map(([name, raw]) => [name, plain(name, raw)]));
}

/** Such a change would put the question again for nothing, or, with no language named, undo itself. */
function isInLanguage({ language: { locale }, repairs }: View, given: Json, origin: Origin): boolean {
  if (!repairs.some(({ name, keypadOnly }) => name === CHANGE_LANGUAGE && !keypadOnly)) return false;
  const named = isRecord(given) && given.language;
  return named ? named === locale : (origin.locale ?? locale) !== locale;
}

/** Sends an action to the machine, for the model or the keypad. Never rejects. */
export async function takeAction(
  run: Run,
  request: { id: string; source: Source; action: string; params: Json; reason: string },
  origin: Origin,
): Promise<Exchange> {
  const { action, source } = request;
  const params = concealParams(run, action, spokenParams(run, action, request.params), source);
  const exchange = { tool: "take_action", args: { action, params } };
  try {
    const { turn, correlationId } = origin;
    const wanted = run.view.actions.some(({ name, consent }) => name === action && consent);
    const found = wanted ? await origin.evidence?.() : undefined;
    const evidence = found && concealEvidence(run, found);
    const { verdict } = await run.send({ kind: "action", ...request, turn, correlationId, params, evidence });
    if (verdict.accepted && run.flow.calls) await run.settle(QUICK_EFFECT_MS);
    return { ...exchange, output: resultOf(run, verdict) };
  } catch (error) {
    return { ...exchange, output: unavailable(run, origin, error, "I could not confirm that.") };
  }
}

async function lookUp(run: Run, id: string, tool: string, given: Json, origin: Origin): Promise<Exchange> {
  const params = concealLookup(run, tool, given);
  const exchange = { tool, args: isRecord(params) ? params : {} };
  try {
    const { correlationId } = origin;
    const reason = `The model called ${tool}.`;
    const sent = await run.send({ kind: "lookup", tool, params, id, source: "model", reason, correlationId });
    if (!sent.verdict.accepted) return { ...exchange, output: resultOf(run, sent.verdict) };
    const found = await runLookup(run, tool, params, sent.snapshot.context);
    const output = found.ok
      ? { result: found.result, ...resultOf(run, sent.verdict) }
      : resultOf(run, { accepted: false, reason: "invalid_params", hint: found.hint });
    return { ...exchange, output };
  } catch (error) {
    return { ...exchange, output: unavailable(run, origin, error, "I cannot look that up right now.") };
  }
}

/** The model's only way in. Whatever it sends, it gets exactly one result, and this never rejects. */
export async function callTool(run: Run, call: ToolCall, origin: Origin): Promise<Exchange> {
  if (call.name === "get_current_state") return { tool: call.name, args: {}, output: currentState(run.view) };
  const id = `model:${call.id.slice(0, MAX_NAME_LENGTH)}`;
  const args = parseJson(call.arguments);
  if (call.name !== "take_action") return lookUp(run, id, call.name.slice(0, MAX_NAME_LENGTH), args, origin);

  const { action: named, params = {}, reason: stated } = isRecord(args) ? args : ({} as JsonObject);
  const action = typeof named === "string" ? named.slice(0, MAX_NAME_LENGTH) : "";
  const reason =
    typeof stated === "string" && stated.trim()
      ? concealNumbers(run.flow, stated.slice(0, MAX_REASON_LENGTH))
      : "The model called take_action.";
  const given = typeof params === "string" ? parseJson(params) : params;
  if (action === CHANGE_LANGUAGE && isInLanguage(run.view, given, origin))
    return { tool: call.name, args: { action, params: {} }, output: resultOf(run, { accepted: true }) };
  return takeAction(run, { id, source: "model", action, params: given, reason }, origin);
}
