import type { Effect } from "../effect.ts";
import { FlowError, messageOf } from "../errors.ts";
import type { FlowAction, Meta } from "../guide.ts";
import { isRecord, type JsonObject } from "../json.ts";
import type { Saga } from "../saga.ts";
import type { FieldTypes } from "../template.ts";
import { AGREE, END, EXPIRED, FORM_ACTIONS } from "./actions.ts";
import { changed, type Requests } from "./agenda.ts";
import { agendaState, changeAction, changeActionOf, END_ACTION } from "./agenda-state.ts";
import { expired, holdsBatch } from "./draft.ts";
import { lookupName } from "./field-states.ts";
import { actionOf, type FormDefinition } from "./form.ts";
import { draftOf, formAction, formState, takeForm } from "./form-state.ts";
import { type Args, type Config, MEMORY, NO_MEMORY } from "./memory.ts";
import { lookupEffect, sourceOf } from "./offer.ts";
import { agreeAction, type Identity, revise } from "./plan-states.ts";
import { agendaFacts, requestAction, takeRequest } from "./request-action.ts";
import type { Site } from "./site.ts";

export interface Pieces {
  forms: ReadonlyMap<string, FormDefinition>;
  requests: Requests;
  identity: Identity;
  hasPerson: boolean;
}

/** What a flow's forms and requests add to it, apart from their states. */
export interface Additions {
  actions: [string, FlowAction][];
  effects: [string, Effect | Saga][];
  context: JsonObject;
  fieldTypes: FieldTypes;
}

export function additionsOf({ forms, requests, identity }: Pieces): Additions {
  const facts = agendaFacts(requests);
  const all = [...forms, ...requests];
  const changes = [...requests].flatMap(([kind, form]): Additions["actions"] => {
    const action = changeAction(form);
    return action ? [[changeActionOf(kind), action]] : [];
  });
  const agenda: Additions["actions"] = [
    [AGREE, agreeAction(requests, identity)],
    ...changes,
    [END, END_ACTION],
  ];
  const lookups = all.flatMap(([name, { fields }]) =>
    Object.entries(fields).flatMap(([field, value]): Additions["effects"] => {
      const source = sourceOf(value);
      return source ? [[lookupName(name, field), lookupEffect(source)]] : [];
    }),
  );
  const blanks = [...forms.keys()].map((name) => [name, {}]);
  return {
    actions: [
      ...[...forms].map(([name, form]): [string, FlowAction] => [actionOf(name), formAction(name, form)]),
      ...[...requests.keys()].map((kind): [string, FlowAction] => [
        actionOf(kind),
        requestAction(requests, kind, facts),
      ]),
      ...(all.length > 0 ? Object.entries(FORM_ACTIONS) : []),
      ...(requests.size > 0 ? agenda : []),
    ],
    effects: [
      ...lookups,
      ...[...requests].map(([kind, { write }]): [string, Effect | Saga] => [kind, write]),
    ],
    context: all.length > 0 ? Object.fromEntries([...blanks, [MEMORY, NO_MEMORY]]) : {},
    fieldTypes: new Map(
      [...forms].flatMap(([name, { fields }]) =>
        Object.entries(fields).map(([field, value]) => [`${name}.${field}`, value] as const),
      ),
    ),
  };
}

const listed = (given: unknown): unknown[] => (given === undefined ? [] : [given].flat());

const expire = revise<{ serial: number }>((memory, { serial }) => ({
  ...changed(memory, memory.agenda, (item) => expired(item, serial)),
  notes: Object.fromEntries(
    Object.entries(memory.notes).map(([name, notes]) => [name, expired({ notes }, serial).notes]),
  ),
}));

/** A flow's own transitions for an event, each with `first` before its actions. One that withdraws the event stays. */
function preceded(transitions: unknown, first: unknown): Config[] {
  return listed(transitions).map((given) => {
    const transition: Config = isRecord(given) ? given : { target: given };
    const withdraws = transition.target === undefined && listed(transition.actions).length === 0;
    return withdraws ? transition : { ...transition, actions: [first, ...listed(transition.actions)] };
  });
}

function ownTransitions({ forms, requests }: Pieces, on: Config, hold: readonly string[]): Config {
  const takes = [
    ...[...forms].map(([name, form]) => ({ name, take: takeForm(name, form) })),
    ...[...requests.keys()].map((name) => ({ name, take: takeRequest(requests, name) })),
  ];
  const result = { ...on };
  for (const { name, take } of takes) {
    const action = actionOf(name);
    if (action in on) result[action] = preceded(on[action], take);
    else if (hold.includes(name)) result[action] = { actions: take };
  }
  // Every batch has its timer, but a flow wants to hear only of the one that a form still holds.
  const isOld = ({ context, event }: Args): boolean =>
    [...forms.keys()].every((name) => !holdsBatch(draftOf(context, name), event.serial));
  if (EXPIRED in on) result[EXPIRED] = [{ guard: isOld, actions: expire }, ...preceded(on[EXPIRED], expire)];
  return result;
}

function expandedState(pieces: Pieces, node: Config, site: Site): Config {
  const { form: name, agenda, askIn } = Object(node.meta) as Meta;
  const form = pieces.forms.get(name ?? "");
  if (!form && !(agenda && pieces.requests.size > 0)) return node;
  if (node.states || node.type || node.initial || (name && agenda))
    throw new FlowError(
      "a form or an agenda fills its state, which can have no states, type or second form of its own.",
    );
  const made =
    name && form ? formState(name, form, site, askIn) : agendaState(pieces.requests, site, pieces.identity);
  return {
    ...node,
    ...made,
    exit: [...listed(node.exit), ...listed(made.exit)],
    on: { ...Object(made.on), ...Object(node.on) },
  };
}

/** The machine's config with each `meta.form`, `meta.agenda` and `meta.hold` written out as plain XState. */
export function expanded(pieces: Pieces, root: Config & { id: string }): Config {
  if (pieces.forms.size + pieces.requests.size === 0) return root;
  const walk = (node: Config, path: string[], around: readonly string[], asksFor: string[]): Config => {
    const address = (keys: string[]): string => `#${[root.id, ...keys].join(".")}`;
    const events = [...around, ...Object.keys(Object(node.on))];
    const children = Object.entries(Object(node.states) as Record<string, Config>);
    // A state that asks for a form's field takes the form's action too, and hands back to it.
    const back = asksFor.map((owner) => owner.split(" ")).map(([form = "", key]) => [actionOf(form), key]);
    const owners = (key: string): string[] =>
      children.flatMap(([owner, child]) => {
        const { form, askIn = {} } = Object(child?.meta) as Meta;
        return form && Object.values(askIn).includes(key) ? [`${form} ${owner}`] : [];
      });
    const on = ownTransitions(
      pieces,
      { ...Object.fromEntries(back), ...Object(node.on) },
      listed(Object(node.meta).hold) as string[],
    );
    const states = children.map(([key, child]) => [
      key,
      walk(Object(child), [...path, key], events, owners(key)),
    ]);
    const site: Site = {
      address: address(path),
      parent: address(path.slice(0, -1)),
      handles: (event) => events.includes(event),
      hasPerson: pieces.hasPerson,
    };
    try {
      return expandedState(
        pieces,
        { ...node, on, ...(states.length > 0 && { states: Object.fromEntries(states) }) },
        site,
      );
    } catch (error) {
      throw new FlowError(`state ${path.join(".")}: ${messageOf(error)}`);
    }
  };
  const machine = walk(root, [], [], []);
  return { ...machine, on: { [EXPIRED]: { actions: expire }, ...Object(machine.on) } };
}
