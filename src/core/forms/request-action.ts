import type { FlowAction, Gathering } from "../guide.ts";
import type { Json } from "../json.ts";
import { declaredOnly } from "../values/params.ts";
import type { Params, Value } from "../values/value.ts";
import { HOW_TO_FILL } from "./actions.ts";
import { type Asked, formOf, inHand, likely, MAX_REQUESTS, type Requests, withAsked } from "./agenda.ts";
import { BLANK } from "./draft.ts";
import { beingConfirmed } from "./field-states.ts";
import { openFields, readGiven } from "./given.ts";
import { type Item, memoryOf, remember, update } from "./memory.ts";
import { factsOf } from "./questions.ts";

const NEW_REQUEST = "new";

function among(values: readonly Json[], label: string, schema: Value["schema"]): Value {
  return {
    kind: "control",
    label,
    optional: true,
    schema,
    parse: (value) =>
      values.includes(value as Json) ? { ok: true, value } : { ok: false, hint: "is not valid." },
    fromWords: () => undefined,
  };
}

/** The params that say which request is meant, and when it is dealt with. */
function controls(items: readonly Item[]): Params {
  const ids = [NEW_REQUEST, ...items.map(({ id }) => id)];
  return {
    request: among(ids, "request that is meant", {
      type: "string",
      enum: ids,
      description: `"${NEW_REQUEST}" when the caller wants one more of this kind. Left out, it is the one in hand.`,
    }),
    first: among([true, false], "order", {
      type: "boolean",
      description:
        "True when the caller wants this done before what is in hand. Left out, it waits its turn.",
    }),
  };
}

export function agendaFacts(requests: Requests): Gathering["facts"] {
  return (context, language) => {
    const memory = memoryOf(context);
    const agenda = memory.agenda.map((draft) => ({
      request: draft.id,
      ...(inHand(memory).includes(draft) && { inHand: true }),
      fields: factsOf({ form: formOf(requests, draft), draft, context, language }),
    }));
    return agenda.length > 0 ? { agenda } : ({} as Record<string, never>);
  };
}

export function requestAction(requests: Requests, kind: string, facts: Gathering["facts"]): FlowAction {
  const form = formOf(requests, { kind });
  const gathers: Gathering = {
    fields: form.fields,
    inHand: (context) => inHand(memoryOf(context)).some((it) => it.kind === kind),
    facts,
    params(context, language) {
      const memory = memoryOf(context);
      const items = memory.agenda.filter((it) => it.kind === kind);
      return { ...openFields(form, likely(memory, kind), language), ...controls(items) };
    },
    read(raw, context, occasion) {
      const { lines } = occasion.language;
      const declared = declaredOnly({ ...form.fields, ...controls([]) }, raw);
      if (!declared.ok) return declared;
      const { request, first } = declared.value;
      const memory = memoryOf(context);
      const meant = request
        ? memory.agenda.filter((it) => it.kind === kind && it.id === request)
        : likely(memory, kind);
      const [item] = meant;
      if (meant.length > 1 || (request && request !== NEW_REQUEST && !item))
        return { ok: false, hint: lines.whichRequest };
      if (!item && memory.agenda.length >= MAX_REQUESTS) return { ok: false, hint: lines.agendaFull };
      const given = readGiven(form, item ?? BLANK, declared.value, occasion);
      if (!given.ok) return given;
      const asked: Asked = {
        ...given.value,
        id: item?.id ?? `${kind}-${memory.serial + 1}`,
        isNew: !item,
        first: first === true,
        heard: occasion.heard,
      };
      return { ok: true, value: { ...asked } };
    },
  };
  return {
    description: `${form.description ?? `The caller wants to ${form.label}`}. ${HOW_TO_FILL}`,
    phrases: [form.label, ...(form.phrases ?? [])],
    keyless: true,
    gathers,
  };
}

/** The machine action that takes in what a request's action gave. */
export function takeRequest(requests: Requests, kind: string): unknown {
  return update<Asked>((context, asked) =>
    remember(context, withAsked(requests, memoryOf(context), kind, asked, beingConfirmed(context, kind))),
  );
}
