import { type FlowAction, PASSING } from "../guide.ts";
import type { JsonObject } from "../json.ts";
import { declaredOnly } from "../values/params.ts";
import { spokenName } from "../words.ts";
import { HOW_TO_FILL } from "./actions.ts";
import { BLANK, type Draft, type Given, merged, noted, offerFields, withoutBatches } from "./draft.ts";
import { beingConfirmed, edit, fieldStates, momentOf, type Place } from "./field-states.ts";
import { actionOf, type FormDefinition } from "./form.ts";
import { openFields, readGiven } from "./given.ts";
import { type Config, memoryOf, ownContext, remember, tell, update } from "./memory.ts";
import { needOf, settled } from "./progress.ts";
import { doubtOf, factsOf } from "./questions.ts";
import { type Site, stuckStates, uniqueStates } from "./site.ts";

export function draftOf(context: JsonObject, name: string): Draft {
  const { notes, begun = [] } = memoryOf(context);
  const given = Object.entries(Object(context[name]) as JsonObject).filter(([, value]) => value !== null);
  if (given.length === 0 && begun.includes(name)) return BLANK;
  return { values: Object.fromEntries(given), notes: notes[name] ?? {} };
}

function stored(context: JsonObject, name: string, { values, notes }: Draft): JsonObject {
  const memory = memoryOf(context);
  const others = (memory.begun ?? []).filter((it) => it !== name);
  const begun = Object.keys(values).length > 0 ? [...others, name] : others;
  return remember({ ...context, [name]: values }, { notes: { ...memory.notes, [name]: notes }, begun });
}

/** What is kept when the form's state is left. Offers that were not chosen may not be for whoever comes next. */
function leftBehind(form: FormDefinition, draft: Draft): Draft {
  if (Object.keys(draft.values).length === 0 && !needOf(form, draft)) return BLANK;
  return withoutBatches(
    draft,
    offerFields(form).filter((field) => draft.values[field] === undefined),
  );
}

export function formAction(name: string, form: FormDefinition): FlowAction {
  return {
    description: `${form.description ?? spokenName(name)}. ${HOW_TO_FILL}`,
    phrases: form.phrases ?? [spokenName(name)],
    keyless: true,
    gathers: {
      fields: form.fields,
      inHand: (_, held) => !held,
      params: (context, language) => openFields(form, [draftOf(context, name)], language),
      facts(context, language) {
        const facts = factsOf({ form, draft: draftOf(context, name), context, language });
        return Object.keys(facts).length > 0 ? { [name]: facts } : {};
      },
      read(raw, context, occasion) {
        const declared = declaredOnly(form.fields, raw);
        const given = declared.ok
          ? readGiven(form, draftOf(context, name), declared.value, occasion)
          : declared;
        return given.ok ? { ok: true, value: { ...given.value } } : given;
      },
    },
  };
}

/** The machine action that takes in what the form's action gave. */
export function takeForm(name: string, form: FormDefinition): unknown {
  return update<Given>((context, given) =>
    stored(context, name, merged(form, draftOf(context, name), given, beingConfirmed(context, name))),
  );
}

/** What `meta.form` stands for. */
export function formState(
  name: string,
  form: FormDefinition,
  site: Site,
  askIn: Record<string, string> = {},
): Config {
  const stuck = { target: `${site.address}.stuck`, actions: [] };
  const place: Place = {
    name,
    form,
    draftIn: (context) => draftOf(context, name),
    put: (context, draft) => stored(context, name, draft),
    next: `${site.address}.next`,
    stuck,
    empty: stuck,
  };
  // A state of the flow's own knows nothing of doubts, so they are said on the way to it.
  const elsewhere = (field: string): Config | undefined => {
    const told = edit(place, (draft) => {
      const keep = draft.notes[field]?.doubt?.keep;
      return noted(draft, field, {
        doubt: keep === undefined ? undefined : { keep },
        unconfirmed: form.confirm?.includes(field) || undefined,
      });
    });
    const why = tell((context, language) => doubtOf(momentOf(place, context, language), field) ?? "");
    return askIn[field] ? { target: `${site.parent}.${askIn[field]}`, actions: [why, told] } : undefined;
  };
  const { states, routes } = fieldStates(place, site.address, elsewhere);
  const settle = update((context) =>
    remember(place.put(context, settled(form, draftOf(context, name), ownContext(context))), {
      confirming: null,
    }),
  );
  const startOver = {
    target: ".next",
    actions: [edit(place, () => BLANK), tell((_, { lines }) => lines.startingOver)],
  };
  return {
    initial: "next",
    // The context that the look-ups were given may have changed since, and the caller with it.
    entry: edit(place, (draft) => withoutBatches(draft, offerFields(form))),
    exit: edit(place, (draft) => leftBehind(form, draft)),
    on: {
      [actionOf(name)]: { target: ".next", actions: takeForm(name, form) },
      ...(!site.events.includes("call.start_over") && { "call.start_over": startOver }),
    },
    states: uniqueStates([
      ["next", { tags: [PASSING], entry: settle, always: [...routes, { target: "done" }] }],
      ...states,
      ...stuckStates(site),
      ["done", { tags: [PASSING], type: "final" }],
    ]),
  };
}
