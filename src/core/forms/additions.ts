import type { Effect } from "../effect.ts";
import type { FlowAction } from "../guide.ts";
import type { JsonObject } from "../json.ts";
import type { Saga } from "../saga.ts";
import type { FieldTypes } from "../template.ts";
import { AGREE, END, FORM_ACTIONS } from "./actions.ts";
import type { Requests } from "./agenda.ts";
import { END_ACTION } from "./agenda-state.ts";
import { lookupName } from "./field-states.ts";
import { actionOf, type FormDefinition } from "./form.ts";
import { formAction } from "./form-state.ts";
import { MEMORY, NO_MEMORY } from "./memory.ts";
import { lookupEffect, sourceOf } from "./offer.ts";
import { agreeAction, type Identity } from "./plan-states.ts";
import { agendaFacts, requestAction } from "./request-action.ts";
import { changeAction, changeActionOf } from "./request-state.ts";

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
