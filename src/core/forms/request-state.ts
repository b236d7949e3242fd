import type { FlowAction, Meta } from "../guide.ts";
import type { JsonObject } from "../json.ts";
import { Wording } from "../template.ts";
import { choice } from "../values/choice.ts";
import { labelOf } from "../values/params.ts";
import { NO } from "./actions.ts";
import { changed, currentOf, inHand, without } from "./agenda.ts";
import { cleared } from "./draft.ts";
import { fieldStates, type Place } from "./field-states.ts";
import { actionOf, type RequestDefinition } from "./form.ts";
import { type Args, type Config, type Item, memoryOf, remember, revise, tell } from "./memory.ts";
import { sourceOf } from "./offer.ts";
import { fieldOf, line } from "./questions.ts";
import { type Site, uniqueStates } from "./site.ts";

const DROP_KEY = 7;
const DROP_KEYS = { "call.cancel": `${DROP_KEY}` };

export const dropInHand: unknown = revise((memory) => without(memory, inHand(memory)));

export function changeActionOf(kind: string): string {
  return `CHANGE_${actionOf(kind)}`;
}

/** An optional field that is never asked for is not one that the caller would think of changing. */
export function changeable({ fields, ask }: RequestDefinition): string[] {
  return Object.keys(fields).filter(
    (field) => !fields[field]?.optional || ask?.[field] || sourceOf(fields[field]),
  );
}

export function changeAction(form: RequestDefinition): FlowAction | undefined {
  const labels = changeable(form).map((field) => labelOf(field, fieldOf(form, field)));
  if (labels.length === 0) return undefined;
  return {
    description: "The caller said what they want to change, but not yet to what",
    phrases: [],
    params: { detail: choice(labels) },
    keyless: true,
  };
}

function changing(kind: string, form: RequestDefinition, next: string): Config {
  const fields = changeable(form);
  const prompt = new Wording((_, language) => {
    const labels = fields.map((field) => labelOf(field, fieldOf(form, field), language));
    return line(language, "whatToChange", { fields: language.list(labels, "or") });
  });
  const reopen = revise<{ detail: string }>((memory, { detail }) => {
    const field = fields.find((it) => labelOf(it, fieldOf(form, it)) === detail) ?? "";
    return changed(memory, inHand(memory), (it) => ({
      ...it,
      ...cleared(form, it, field, { wanted: true, skipped: undefined }),
      changing: undefined,
    }));
  });
  const drop = { target: next, actions: [dropInHand, tell((_, { lines }) => lines.dropped)] };
  if (fields.length === 0) return { always: drop };
  const meta: Meta = { prompt, guide: () => ({ keys: fields.length < DROP_KEY ? DROP_KEYS : {} }) };
  return { meta, on: { [changeActionOf(kind)]: { target: next, actions: reopen }, [NO]: drop } };
}

/** The states of one kind of request, and the `always` transitions that lead to them. */
export function requestState(
  kind: string,
  form: RequestDefinition,
  site: Site,
): { state: Config; routes: Config[] } {
  const next = `${site.address}.next`;
  const itemIn = (context: JsonObject): Item | undefined =>
    [currentOf(memoryOf(context))].find((it) => it?.kind === kind);
  const place: Place = {
    name: kind,
    form,
    draftIn: itemIn,
    put(context, { values, notes }) {
      const memory = memoryOf(context);
      return remember(
        context,
        changed(memory, inHand(memory), (it) => ({ ...it, values, notes })),
      );
    },
    next,
    stuck: { target: `${site.address}.stuck`, actions: [dropInHand] },
    empty: { target: next, reenter: true, actions: [dropInHand] },
    preface: {
      words: (context, language) =>
        itemIn(context)?.waited && line(language, "nextRequest", { request: language.translate(form.label) }),
      end: revise((memory) => changed(memory, inHand(memory), (it) => ({ ...it, waited: undefined }))),
    },
    offerKeys: DROP_KEYS,
  };
  const { states, routes } = fieldStates(place, `${site.address}.${kind}`);
  const toChange = {
    guard: ({ context }: Args) => itemIn(context)?.changing === true,
    target: `${site.address}.${kind}.changing`,
  };
  return {
    state: {
      initial: "changing",
      states: uniqueStates([...states, ["changing", changing(kind, form, next)]]),
    },
    routes: [toChange, ...routes],
  };
}
