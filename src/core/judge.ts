import type { AnyEventObject } from "xstate";
import { objectionTo } from "./consent.ts";
import type { Flow } from "./flow.ts";
import { holdsLapsedOffer } from "./forms/expiry.ts";
import type { Envelope, InputOf, RefusalReason, Request, Verdict } from "./input.ts";
import type { Locale } from "./language.ts";
import { CHANGE_LANGUAGE } from "./language-change.ts";
import { isBuiltIn, isRepair, type RepairName } from "./repair.ts";
import { activeNodes, languageOf, restore, type Snapshot } from "./snapshot.ts";
import { candidates, isLeaf } from "./state-nodes.ts";
import { render } from "./template.ts";
import { parseParams } from "./values/params.ts";
import { type ActionView, type View, viewOf } from "./view.ts";
import { listOf } from "./words.ts";

export type Refusal = Extract<Verdict, { accepted: false }>;

export function refusal(reason: RefusalReason, hint: string): Refusal {
  return { accepted: false, reason, hint };
}

function allowedNow(offers: readonly { name: string }[]): string {
  const names = offers.map(({ name }) => name);
  return names.length > 0 ? `Allowed now: ${listOf(names, "and")}.` : "None is allowed now.";
}

export type ActionInput = Envelope & Extract<Request, { kind: "action" }>;

/** A state that asks for consent lets the caller decline at any time. Any other required text comes first. */
function judgeHearing(
  snapshot: Snapshot,
  view: View,
  action: ActionView,
  input: ActionInput,
): Refusal | undefined {
  if (!action.consent) {
    const waits =
      view.readBack && !view.heard && !isBuiltIn(action.name) && !view.actions.some((it) => it.consent);
    return waits ? refusal("not_heard", "The caller must first hear the notice to its end.") : undefined;
  }
  if (holdsLapsedOffer(snapshot, input.at))
    return refusal("needs_consent", "An offer has just run out. The caller will be asked again, for you.");
  const { heard } = snapshot;
  const keyed = input.evidence?.via === "keypad";
  const objection =
    heard && view.readBack && view.heard
      ? objectionTo(
          view.language.phrases,
          keyed === (input.source === "keypad") ? input.evidence : undefined,
          view.readBack.text,
          heard.endedAt,
        )
      : "The caller has not heard all of the text.";
  return objection ? refusal("needs_consent", `${objection} They will be asked again, for you.`) : undefined;
}

/** The event or default repair that an action becomes, or why the machine will never see it. */
export function judgeAction(
  flow: Flow,
  snapshot: Snapshot,
  input: ActionInput,
):
  | ({ accepted: true } & ({ event: AnyEventObject } | { repair: RepairName } | { locale: Locale }))
  | Refusal {
  const view = viewOf(flow, snapshot);
  const open = (action: ActionView): boolean => input.source === "keypad" || !action.keypadOnly;
  const named = (action: ActionView): boolean => action.name === input.action && open(action);
  const action = view.actions.find(named) ?? view.repairs.find(named);
  if (!action) {
    const allowed = allowedNow(view.actions.filter(open));
    return flow.actions.has(input.action) || isBuiltIn(input.action)
      ? refusal("not_allowed_here", `${input.action} is not allowed in this state. ${allowed}`)
      : refusal("unknown_action", `There is no such action. ${allowed}`);
  }
  // A form's values are named, so one answer cannot fill two questions, and a sentence may hold several requests.
  if (input.turn !== snapshot.turn && !action.form && action.name !== CHANGE_LANGUAGE) {
    return refusal("stale", "The call has moved on since that answer. Ask the current question first.");
  }
  const unheard = judgeHearing(snapshot, view, action, input);
  if (unheard) return unheard;
  const setting = { language: view.language, now: input.at };
  const occasion = { ...setting, keyed: input.source === "keypad", heard: view.heard };
  const params =
    flow.actions.get(action.name)?.gathers?.read(input.params, snapshot.context, occasion) ??
    parseParams(action.params, input.params, setting);
  if (!params.ok) return refusal("invalid_params", params.hint);
  if (action.name === CHANGE_LANGUAGE) return { accepted: true, locale: params.value.language as Locale };

  if (
    isRepair(action.name) &&
    !activeNodes(flow, snapshot).some((node) => node.transitions.has(action.name))
  ) {
    return { accepted: true, repair: action.name };
  }
  const event = { ...params.value, type: action.name };
  if (restore(flow, snapshot).can(event)) return { accepted: true, event };
  return refusal("guard_refused", guardsReason(flow, snapshot, action.name));
}

export function guardsReason(flow: Flow, snapshot: Snapshot, event: string): string {
  const reason = activeNodes(flow, snapshot)
    .filter(isLeaf)
    .flatMap((leaf) => candidates(leaf, event))
    .map((transition): unknown => transition.meta?.refusal)
    .find((text) => typeof text === "string");
  const language = languageOf(flow, snapshot);
  return reason === undefined ? language.lines.notNow : render(reason, snapshot, language, flow.fieldTypes);
}

export function judgeLookup(flow: Flow, snapshot: Snapshot, input: InputOf<"lookup">): Verdict {
  const { lookups, language } = viewOf(flow, snapshot);
  const lookup = lookups.find(({ name }) => name === input.tool);
  if (!flow.tools.has(input.tool)) {
    return refusal("unknown_tool", `There is no such look-up. ${allowedNow(lookups)}`);
  }
  if (!lookup) {
    return refusal("not_allowed_here", `${input.tool} is not allowed in this state. ${allowedNow(lookups)}`);
  }
  const params = lookup.params && parseParams(lookup.params, input.params, { language, now: input.at });
  return params && !params.ok ? refusal("invalid_params", params.hint) : { accepted: true };
}
