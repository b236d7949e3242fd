import { type FlowAction, PASSING } from "../guide.ts";
import type { JsonObject } from "../json.ts";
import { declaredOnly } from "../values/params.ts";
import { spokenName } from "../words.ts";
import { HOW_TO_FILL } from "./actions.ts";
import { BLANK, type Draft, type Given, merged, noted } from "./draft.ts";
import { beingConfirmed, edit, fieldStates, momentOf, type Place } from "./field-states.ts";
import { actionOf, type FormDefinition } from "./form.ts";
import { openFields, readGiven } from "./given.ts";
import { type Config, memoryOf, ownContext, remember, tell, update } from "./memory.ts";
import { settled } from "./progress.ts";
import { doubtOf, factsOf } from "./questions.ts";
import { type Site, stuckState, uniqueStates } from "./site.ts";

export function draftOf(context: JsonObject, name: string): Draft {
  return { values: (context[name] ?? {}) as JsonObject, notes: memoryOf(context).notes[name] ?? {} };
}

function stored(context: JsonObject, name: string, { values, notes }: Draft): JsonObject {
  return remember({ ...context, [name]: values }, { notes: { ...memoryOf(context).notes, [name]: notes } });
}

export function formAction(name: string, form: FormDefinition): FlowAction {
  return {
    description: `${form.description ?? spokenName(name)}. ${HOW_TO_FILL}`,
    phrases: form.phrases ?? [spokenName(name)],
    keyless: true,
    gathers: {
      fields: form.fields,
      inHand: () => true,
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
      return noted(draft, field, { doubt: keep === undefined ? undefined : { keep } });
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
    on: {
      [actionOf(name)]: { target: ".next", actions: takeForm(name, form) },
      ...(!site.handles("call.start_over") && { "call.start_over": startOver }),
    },
    states: uniqueStates([
      ["next", { tags: [PASSING], entry: settle, always: [...routes, { target: "done" }] }],
      ...states,
      ["stuck", stuckState(site)],
      ["done", { tags: [PASSING], type: "final" }],
    ]),
  };
}
