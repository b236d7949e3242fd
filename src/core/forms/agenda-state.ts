import { type FlowAction, type Guidance, type Meta, PASSING } from "../guide.ts";
import type { JsonObject } from "../json.ts";
import type { Language } from "../language.ts";
import { Wording } from "../template.ts";
import { choice } from "../values/choice.ts";
import { labelOf } from "../values/params.ts";
import { END, NO, YES, YES_OR_NO } from "./actions.ts";
import { advanced, changed, currentOf, formOf, inHand, type Requests, setAside, without } from "./agenda.ts";
import { BLANK, cleared } from "./draft.ts";
import { fieldStates, type Place } from "./field-states.ts";
import { actionOf, type RequestDefinition } from "./form.ts";
import { type Args, type Config, type Item, memoryOf, ownContext, remember, tell, update } from "./memory.ts";
import { sourceOf } from "./offer.ts";
import { type Identity, readingBack, revise, writing } from "./plan-states.ts";
import { fieldOf, line } from "./questions.ts";
import { takeRequest } from "./request-action.ts";
import { type Site, stuckState, uniqueStates } from "./site.ts";

/** Keys 8, 9 and 0 are for the language, for more or for goodbye, and for a person. */
export const MAX_KINDS = 7;
const DROP_KEY = { "call.cancel": "7" };

export const END_ACTION: FlowAction = {
  description: "The caller needs nothing more",
  phrases: ["goodbye"],
  keyless: true,
};

const dropInHand = revise((memory) => without(memory, inHand(memory)));
const hasAgenda = ({ context }: Args): boolean => memoryOf(context).agenda.length > 0;

export function changeActionOf(kind: string): string {
  return `CHANGE_${actionOf(kind)}`;
}

/** An optional field that is never asked for is not one that the caller would think of changing. */
function changeable({ fields, ask }: RequestDefinition): string[] {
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
  const meta: Meta = { prompt, guide: () => ({ keys: DROP_KEY }) };
  return { meta, on: { [changeActionOf(kind)]: { target: next, actions: reopen }, [NO]: drop } };
}

function requestState(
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
    empty: { target: next, reenter: true, actions: [dropInHand] } as Place["empty"],
    preface: (context, language) =>
      itemIn(context)?.waited && line(language, "nextRequest", { request: language.translate(form.label) }),
    offerKeys: DROP_KEY,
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

/** What `meta.agenda` stands for. */
export function agendaState(requests: Requests, site: Site, identity: Identity): Config {
  const next = `${site.address}.next`;
  const kinds = [...requests.keys()];
  const labels = (
    of: readonly string[],
    language: Language,
    joiner: "and" | "or",
  ): Record<string, string> => ({
    requests: language.list(
      [...new Set(of)].map((kind) => language.translate(formOf(requests, { kind }).label)),
      joiner,
    ),
  });
  const keys = {
    ...Object.fromEntries(kinds.slice(0, MAX_KINDS).map((kind, at) => [actionOf(kind), `${at + 1}`])),
    [END]: "9",
  };
  const idle: Meta = {
    prompt: new Wording((_, language) => line(language, "menu", labels(kinds, language, "or"))),
    guide: (_, { lines }): Guidance => ({ keys, keyPrompt: lines.howCanIHelp }),
  };
  const anythingElse: Meta = {
    prompt: new Wording((_, { lines }) => lines.anythingElse),
    guide: () => ({ keys }),
  };
  const leaving: Meta = {
    prompt: new Wording((context, language) =>
      line(
        language,
        "unfinished",
        labels(
          memoryOf(context).agenda.map(({ kind }) => kind),
          language,
          "and",
        ),
      ),
    ),
    guide: () => ({ keys: YES_OR_NO }),
  };
  const dropped = tell((_, { lines }) => lines.dropped);
  const leave = { target: "done", actions: [revise((memory) => without(memory, memory.agenda)), dropped] };
  const startOver = revise((memory) =>
    changed(memory, inHand(memory), (it) => ({ ...it, ...BLANK, changing: undefined })),
  );
  const each = [...requests].map(([kind, form]) => ({ kind, ...requestState(kind, form, site) }));
  const always = [
    ...each.flatMap(({ routes }) => routes),
    { guard: hasAgenda, target: "readingBack" },
    { guard: ({ context }: Args) => memoryOf(context).served, target: "anythingElse" },
    { target: "idle" },
  ];
  const advance = update((context) =>
    remember(context, advanced(requests, memoryOf(context), ownContext(context))),
  );
  return {
    initial: "next",
    exit: revise((memory) => setAside(requests, memory)),
    on: {
      ...Object.fromEntries(
        kinds.map((kind) => [actionOf(kind), { target: ".next", actions: takeRequest(requests, kind) }]),
      ),
      [END]: [{ guard: hasAgenda, target: ".leaving" }, { target: ".done" }],
      "call.cancel": [
        { guard: hasAgenda, target: ".next", actions: [dropInHand, dropped] },
        { target: ".done" },
      ],
      "call.start_over": {
        target: ".next",
        actions: [startOver, tell((_, { lines }) => lines.startingOver)],
      },
    },
    states: uniqueStates([
      ["next", { tags: [PASSING], entry: advance, always }],
      ["idle", { meta: idle }],
      ...each.map(({ kind, state }): [string, Config] => [kind, state]),
      ["readingBack", readingBack(requests, next)],
      ["writing", writing(requests, next, identity)],
      ["anythingElse", { meta: anythingElse, on: { [YES]: "idle", [NO]: "done" } }],
      ["leaving", { meta: leaving, on: { [YES]: "next", [NO]: leave, [END]: leave, "call.cancel": leave } }],
      ["stuck", stuckState(site, next)],
      ["done", { tags: [PASSING], type: "final" }],
    ]),
  };
}
