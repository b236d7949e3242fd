import type { MachineContext } from "xstate";
import type { z } from "zod";
import { buildMachine } from "./build-machine.ts";
import { type Target, USUAL_RING_MS } from "./call-control.ts";
import { childrenIn } from "./child.ts";
import type { ActionDefinition, CallEvent, Lookup, MastraTool } from "./definition.ts";
import { definitionProblems } from "./definition-problems.ts";
import type { Effect } from "./effect.ts";
import { FlowError, MachineError, messageOf } from "./errors.ts";
import { type Flow, type FlowWithNoCall, USUAL_LIMITS } from "./flow.ts";
import type { AnyDefinition, Definition } from "./flow-definition.ts";
import { lineProblems, translationProblems } from "./flow-texts.ts";
import { additionsOf, type Pieces } from "./forms/additions.ts";
import type { Form, Request } from "./forms/form.ts";
import { shapeProblems, textsOf } from "./forms/form-problems.ts";
import { usageProblems } from "./forms/use-problems.ts";
import type { Invariant } from "./invariant.ts";
import { invariantProblems } from "./invariant-problems.ts";
import { type Language, type Locale, languageFor } from "./language.ts";
import { contextFields, machineProblems } from "./machine-problems.ts";
import type { AllActions, FlowConfig, OrNone, Spelt, WithForms } from "./machine-types.ts";
import { trialOpening } from "./no-call.ts";
import { misplacedFields } from "./no-call-problems.ts";
import { readPhoneNumber } from "./phone-number.ts";
import { PERSON } from "./repair.ts";
import type { Saga } from "./saga.ts";
import { begin } from "./step.ts";
import type { Params, ParamValues } from "./values/value.ts";
import { spokenName } from "./words.ts";

/**
 * Defines a flow, and throws a `FlowError` that lists whatever is wrong with it.
 *
 * @example
 * export default defineFlow({
 *   name: "hello",
 *   actions: { FINISH: { phrases: ["goodbye"] } },
 *   machine: {
 *     initial: "chatting",
 *     states: {
 *       chatting: { meta: { instructions: "Make small talk." }, on: { FINISH: "done" } },
 *       done: { type: "final" },
 *     },
 *   },
 * });
 */
export function defineFlow<
  TContext extends MachineContext,
  const TMachine extends FlowConfig<
    WithForms<TContext, OrNone<TForms>>,
    AllActions<TActions, TForms, TRequests>,
    TEffects,
    TTools,
    TTargets,
    keyof TForms & string,
    keyof TRequests & string
  > &
    Spelt<TMachine, keyof AllActions<TActions, TForms, TRequests> | CallEvent["type"]>,
  TActions extends Record<string, ActionDefinition<keyof TEffects & string>> = Record<never, never>,
  TEffects extends Record<string, Effect | Saga> = Record<never, never>,
  TTools extends Record<string, Lookup<TContext> | MastraTool> = Record<never, never>,
  TTargets extends Record<string, string | Target> = Record<never, never>,
  TInputs extends Params = Record<never, never>,
  TForms extends Record<string, Pick<Form<object, TContext>, "definition" | "needs">> = Record<never, never>,
  TRequests extends Record<string, Request<WithForms<TContext, OrNone<TForms>>>> = Record<never, never>,
  TCalls extends boolean = true,
  TSchema extends z.ZodType = z.ZodNull,
>(
  definition: Definition<
    TContext,
    TActions,
    TEffects,
    TTools,
    TTargets,
    TInputs,
    TMachine,
    TForms,
    TRequests,
    TCalls,
    TSchema
  >,
): [TCalls] extends [false] ? FlowWithNoCall<ParamValues<TInputs>, z.output<TSchema>> : Flow {
  return checked(definition as unknown as AnyDefinition) as never;
}

function checked(definition: AnyDefinition): Flow {
  const refuse = (problems: string[], wellFormed = false): void => {
    if (problems.length === 0) return;
    const name = typeof definition?.name === "string" ? ` "${definition.name}"` : "";
    const message = [`The flow${name} cannot be used:`, ...problems].join("\n  - ");
    throw wellFormed ? new MachineError(message, problems) : new FlowError(message);
  };
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      return refuse([messageOf(error).replaceAll("\n", " ")]) as never;
    }
  };

  refuse(definitionProblems(definition));
  refuse(misplacedFields(definition));
  const { forms = {}, requests = {}, translations = {} } = definition;
  refuse([
    ...Object.entries(forms).flatMap(([name, it]) => shapeProblems("forms", name, it)),
    ...Object.entries(requests).flatMap(([name, it]) => shapeProblems("requests", name, it)),
  ]);
  const flow = attempt(() => assembled(definition));
  const misfits = attempt(() => machineProblems(flow));
  refuse(misfits, true);
  const others = [
    ...usageProblems(piecesOf(definition), flow, contextFields(flow)),
    ...translationProblems(flow, translations),
    ...lineProblems(flow),
    ...invariantProblems(flow),
  ];
  refuse(others, true);
  attempt(() => begin(flow, { at: 0, correlationId: "", opening: trialOpening(flow) }));
  return flow;
}

function piecesOf({ forms = {}, requests = {}, identity, targets }: AnyDefinition): Pieces {
  return {
    forms: new Map(Object.entries(forms).map(([name, it]) => [name, it.definition])),
    requests: new Map(Object.entries(requests).map(([name, it]) => [name, it.request])),
    identity: identity as Flow["identity"],
    hasPerson: targets?.[PERSON] !== undefined,
  };
}

/** The flow of a definition that has been checked. */
export function assembled(definition: AnyDefinition): Flow {
  const pieces = piecesOf(definition);
  const added = additionsOf(pieces);
  const {
    actions = {},
    effects = {},
    tools = {},
    asides = {},
    targets = {},
    upgrades = {},
    limits = {},
  } = definition;
  const allEffects = byName("effects", [...Object.entries(effects), ...added.effects]);
  return {
    kind: "ringfence.flow",
    name: definition.name,
    title: definition.title ?? spokenName(definition.name),
    version: definition.version ?? 1,
    calls: definition.calls ?? true,
    persona: definition.persona ?? "",
    demo: definition.demo ?? {},
    migrations: definition.migrations ?? [],
    actions: byName("actions", [...Object.entries(actions), ...added.actions]),
    effects: allEffects,
    children: childrenIn(definition.name, allEffects),
    tools: byName("look-ups", [...Object.entries(tools), ...Object.entries(asides)]),
    asides: new Set(Object.keys(asides)),
    fieldTypes: added.fieldTypes,
    formTexts: [...pieces.forms.values(), ...pieces.requests.values()].flatMap(textsOf),
    targets: new Map(Object.entries(targets).map(([name, it]) => [name, wholeTarget(it)])),
    inputs: definition.inputs ?? {},
    ...languagesOf(definition),
    limits: {
      ...USUAL_LIMITS,
      ...Object.fromEntries(Object.entries(limits).filter(([, it]) => it !== undefined)),
    },
    upgrades: new Map(Object.entries(upgrades).map(([from, it]) => [Number(from), it])),
    identity: pieces.identity,
    invariants: (definition.invariants ?? []) as readonly Invariant[],
    machine: buildMachine(definition, allEffects.keys(), pieces, added.context),
    definition,
  };
}

function byName<T>(kind: string, entries: [string, T][]): Map<string, T> {
  const twice = entries.find(([name], at) => entries.findIndex(([other]) => other === name) !== at);
  if (twice)
    throw new FlowError(
      `Two ${kind} are named ${twice[0]}, counting those that forms, requests and asides add. Rename one.`,
    );
  return new Map(entries);
}

function languagesOf(definition: AnyDefinition): Pick<Flow, "language" | "languages"> {
  const { locale = "en", timeZone = "UTC", translations = {}, lines, phrases } = definition;
  if (locale in translations)
    throw new FlowError(`translations.${locale}: the flow is written in that language already.`);
  const own = { timeZone, lines, phrases };
  const language = languageFor(locale, own);
  const others = (Object.keys(translations) as Locale[]).map((other): [Locale, Language] => [
    other,
    languageFor(other, { ...own, translations: translations[other] ?? {} }),
  ]);
  return { language, languages: new Map([[locale, language], ...others]) };
}

function wholeTarget(target: string | Target): Required<Target> {
  const { to, ringMs = USUAL_RING_MS }: Target = typeof target === "string" ? { to: target } : target;
  return { to: readPhoneNumber(to) ?? to, ringMs };
}
