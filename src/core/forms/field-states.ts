import type { Guidance, Meta } from "../guide.ts";
import type { JsonObject } from "../json.ts";
import type { Language } from "../language.ts";
import { Wording } from "../template.ts";
import { labelOf } from "../values/params.ts";
import { EXPIRED, NO, SKIP, YES, YES_OR_NO } from "./actions.ts";
import { cleared, type Draft, holdsBatch, noted, paramsFor, rejected, withoutBatches } from "./draft.ts";
import { expire, startTimer } from "./expiry.ts";
import { actionOf, type FormDefinition } from "./form.ts";
import { type Args, type Config, listed, memoryOf, ownContext, remember, tell, update } from "./memory.ts";
import { sourceOf } from "./offer.ts";
import { type Need, needOf, withOffers } from "./progress.ts";
import { confirmationOf, doubtOf, fieldOf, line, type Moment, questionFor, sentences } from "./questions.ts";

interface Route {
  target: string;
  actions: unknown[];
  reenter?: true;
}

/** Where a form's draft is kept, and where its states lead. */
export interface Place {
  name: string;
  form: FormDefinition;
  /** Nothing while the open question is about another form. */
  draftIn(context: JsonObject): Draft | undefined;
  put(context: JsonObject, draft: Draft): JsonObject;
  /** The state that chooses what to ask next. */
  next: string;
  /** The transitions for when the form cannot be finished, and for when there is nothing to offer. */
  stuck: Route;
  empty: Route;
  /** Words before each question, and the machine action that ends them once one is answered. */
  preface?: { words(context: JsonObject, language: Language): string | undefined; end: unknown };
  /** Keys beside those that choose an offer. */
  offerKeys?: Guidance["keys"];
}

const capital = (field: string): string => field.charAt(0).toUpperCase() + field.slice(1);

export function lookupName(name: string, field: string): string {
  return `${name}-${field}`;
}

export function momentOf(place: Place, context: JsonObject, language: Language): Moment {
  return { form: place.form, draft: place.draftIn(context) as Draft, context: ownContext(context), language };
}

export function edit<TEvent>(place: Place, change: (draft: Draft, event: TEvent) => Draft): unknown {
  return update<TEvent>((context, event) =>
    place.put(context, change(place.draftIn(context) as Draft, event)),
  );
}

function answer(place: Place, change: (draft: Draft) => Draft): Route {
  return { target: place.next, actions: [edit(place, change), ...listed(place.preface?.end)] };
}

function asking(place: Place, field: string): Config {
  const { name, form, next, preface } = place;
  const value = fieldOf(form, field);
  const question = (context: JsonObject, language: Language, withList: boolean): string =>
    sentences(
      preface?.words(context, language),
      questionFor(momentOf(place, context, language), field, withList),
    );
  const meta: Meta = {
    prompt: new Wording((context, language) => question(context, language, true)),
    pauseMs: value.pauseMs,
    guide(context, language) {
      const moment = momentOf(place, context, language);
      const unfinished = moment.draft.notes[field]?.doubt?.line === "goOn";
      return {
        asking: {
          action: actionOf(name),
          field,
          continues: moment.draft.notes[field]?.doubt?.keep !== undefined,
        },
        keys: { ...(value.optional && { [SKIP]: "*" }), ...(sourceOf(value) && place.offerKeys) },
        keyPrompt: question(context, language, false),
        problem: unfinished ? undefined : doubtOf(moment, field),
      };
    },
  };
  const skip = answer(place, (draft) => cleared(form, draft, field, { skipped: true }));
  const expiry = {
    guard: ({ context, event }: Args) => holdsBatch(place.draftIn(context) as Draft, event.serial),
    target: next,
    actions: expire,
  };
  return {
    meta,
    on: { ...(value.optional && { [SKIP]: skip }), ...(sourceOf(value) && { [EXPIRED]: expiry }) },
  };
}

function finding(place: Place, field: string, expiresMs: number): Config {
  const { name, form, next, stuck } = place;
  const receive = update<{ output: JsonObject[] }>((context, { output }) => {
    const serial = memoryOf(context).serial + 1;
    return remember(
      place.put(context, withOffers(form, place.draftIn(context) as Draft, field, serial, output)),
      { serial },
    );
  });
  return {
    invoke: {
      src: lookupName(name, field),
      input: ({ context }: Args) => ({
        context: ownContext(context),
        params: paramsFor(form, place.draftIn(context) as Draft, field),
      }),
      onDone: { target: next, actions: [receive, startTimer(expiresMs)] },
      onError: { ...stuck, actions: [tell((_, { lines }) => lines.cannotLookUp), ...stuck.actions] },
    },
  };
}

function confirming(place: Place, field: string): Config {
  const { name, form, preface } = place;
  const meta: Meta = {
    prompt: new Wording((context, language) =>
      sentences(preface?.words(context, language), confirmationOf(momentOf(place, context, language), field)),
    ),
    instructions: "Read the value out exactly as it is written here.",
    guide: () => ({ keys: YES_OR_NO }),
  };
  return {
    meta,
    entry: update((context) => remember(context, { confirming: `${name}.${field}` })),
    on: {
      [YES]: answer(place, (draft) => noted(draft, field, { unconfirmed: undefined, rejections: undefined })),
      [NO]: answer(place, (draft) => rejected(form, draft, field)),
    },
  };
}

/** The field of this form that is being read back. */
export function beingConfirmed(context: JsonObject, name: string): string | undefined {
  const [form, field] = memoryOf(context).confirming?.split(".") ?? [];
  return form === name ? field : undefined;
}

/**
 * The states that ask for, look up and confirm a form's fields, and the `always` transitions that lead to them.
 * `within` is their parent's address. `own` gives the transition to a state of the flow's that asks in their place.
 */
export function fieldStates(
  place: Place,
  within: string,
  own: (field: string) => Config | undefined = () => undefined,
): { states: [string, Config][]; routes: Config[] } {
  const { form, next, stuck, empty } = place;
  const states: [string, Config][] = [];
  const routes: Config[] = [];
  for (const [field, value] of Object.entries(form.fields)) {
    const route = (step: Need["step"], transition: Config): void => {
      const guard = ({ context }: Args): boolean => {
        const draft = place.draftIn(context);
        const need = draft && needOf(form, draft);
        return need?.field === field && need.step === step;
      };
      routes.push({ guard, ...transition });
    };
    const add = (step: Need["step"], key: string, state: Config): void => {
      states.push([key, state]);
      route(step, { target: `${within}.${key}` });
    };
    const [source, elsewhere] = [sourceOf(value), own(field)];
    if (elsewhere) route("ask", elsewhere);
    else add("ask", field, asking(place, field));
    if (source) {
      add("find", `finding${capital(field)}`, finding(place, field, source.expiresMs));
      const none = tell((_, language) =>
        source.none ? language.translate(source.none) : language.lines.noOffers,
      );
      const forget = edit(place, (draft) => withoutBatches(draft, [field]));
      route("empty", { ...empty, actions: [none, forget, ...empty.actions] });
    }
    if (!form.confirm?.includes(field) && !form.among?.[field]) continue;
    add("confirm", `confirming${capital(field)}`, confirming(place, field));
    const giveUp = edit(place, (draft) =>
      cleared(form, draft, field, { rejections: undefined, skipped: value.optional }),
    );
    const without = tell((_, language) =>
      line(language, "skipped", { label: labelOf(field, value, language) }),
    );
    route(
      "stuck",
      value.optional
        ? { target: next, reenter: true, actions: [giveUp, without] }
        : { ...stuck, actions: [giveUp, ...stuck.actions] },
    );
  }
  return { states, routes };
}
