import { sameJson } from "../digest.ts";
import { DeclinedError } from "../effect.ts";
import { type FlowAction, type Meta, PASSING } from "../guide.ts";
import type { Json, JsonObject } from "../json.ts";
import { Wording } from "../template.ts";
import { AGREE, END, EXPIRED, NO } from "./actions.ts";
import {
  type Asked,
  batchOf,
  changed,
  declined,
  formOf,
  plannedOf,
  type Requests,
  withAsked,
  without,
} from "./agenda.ts";
import { holdsBatch } from "./draft.ts";
import { expire } from "./expiry.ts";
import { actionOf } from "./form.ts";
import {
  type Args,
  type Config,
  type Item,
  MEMORY,
  type Memory,
  memoryOf,
  ownContext,
  type Planned,
  revise,
  tell,
} from "./memory.ts";
import { sentences, worded } from "./questions.ts";
import { takeRequest } from "./request-action.ts";
import { type Site, uniqueStates } from "./site.ts";

export type Identity = ((context: JsonObject) => unknown) | undefined;

function inputOf(values: JsonObject, context: JsonObject, identity: Identity): Json {
  return { ...values, identity: String(identity?.(ownContext(context)) ?? "") };
}

export function agreeAction(requests: Requests, identity: Identity): FlowAction {
  return {
    description: "The caller said a plain yes to what was read back",
    consent: { effects: [...requests.keys()] },
    keyless: true,
    plan: (context) =>
      memoryOf(context).plan.map(({ kind, values }) => ({
        effect: kind,
        input: inputOf(values, context, identity),
      })),
  };
}

export function readingBack(requests: Requests, next: string): Config {
  const say = new Wording(
    (context, language) => {
      const parts = memoryOf(context).plan.map((it) => {
        const form = formOf(requests, it);
        return worded(form.readBack, {
          form,
          draft: { ...it, notes: {} },
          context: ownContext(context),
          language,
        });
      });
      return sentences(...parts, language.lines.goAhead);
    },
    [`${MEMORY}.plan`],
  );
  const meta: Meta = {
    say,
    mustHear: true,
    instructions:
      "If the caller corrects something, or asks for something more, take that request's own action.",
    guide: () => ({ keys: { [AGREE]: "1", [NO]: "2" } }),
  };
  const adding = (kind: string): Config[] => {
    const leavesPlan = ({ context, event }: Args<Asked>): boolean => {
      const before = memoryOf(context);
      return (
        event.heard &&
        !event.first &&
        sameJson(plannedOf(before), plannedOf(withAsked(requests, before, kind, event)))
      );
    };
    const noted = tell<Asked>((_, { lines }, { isNew }) => (isNew ? lines.noted : ""));
    return [{ guard: leavesPlan, actions: [takeRequest(requests, kind), noted] }];
  };
  const mark = (note: Partial<Item>): unknown =>
    revise((memory) => changed(memory, plannedOf(memory), (it) => ({ ...it, ...note })));
  return {
    meta,
    entry: revise((memory) => ({
      ...changed(memory, batchOf(memory), (it) => ({ ...it, waited: undefined })),
      plan: batchOf(memory).map(({ id, kind, values }) => ({ id, kind, values })),
    })),
    on: {
      ...Object.fromEntries([...requests.keys()].map((kind) => [actionOf(kind), adding(kind)])),
      [AGREE]: "writing",
      [NO]: [
        {
          guard: ({ context }: Args) => memoryOf(context).plan.length === 1,
          target: next,
          actions: mark({ changing: true }),
        },
        { target: next, actions: [mark({ alone: true }), tell((_, { lines }) => lines.oneByOne)] },
      ],
      [EXPIRED]: {
        guard: ({ context, event }: Args) =>
          plannedOf(memoryOf(context)).some((it) => holdsBatch(it, event.serial)),
        target: next,
        actions: expire,
      },
    },
  };
}

/** The plan's writes, one after another. One that fails stops the rest, which are then read back again. */
export function writing(requests: Requests, site: Site, identity: Identity): Config {
  const next = `${site.address}.next`;
  // The plan stays whole, as the consent is bound to it.
  const left = ({ plan, agenda }: Memory): Planned[] =>
    plan.filter(({ id }) => agenda.some((it) => it.id === id));
  const due = (memory: Memory): Planned => left(memory)[0] as Planned;
  const finish = revise((memory) => without(memory, [due(memory)]));
  const states = [...requests].map(([kind, form]): [string, Config] => {
    const done = tell<{ output: Json }>((context, language, { output }) =>
      worded(
        form.done,
        { form, draft: { ...due(memoryOf(context)), notes: {} }, context: ownContext(context), language },
        { result: output },
      ),
    );
    const invoke = {
      src: kind,
      input: ({ context }: Args) => inputOf(due(memoryOf(context)).values, context, identity),
      onDone: { target: "next", actions: [done, finish] },
      onError: [
        {
          guard: ({ event }: Args) => event.error instanceof DeclinedError,
          target: next,
          actions: [
            tell<{ error: Error }>((_, language, { error }) => language.translate(error.message)),
            revise((memory) => changed(memory, [due(memory)], (it) => declined(form, it))),
          ],
        },
        { target: next, actions: [tell((_, { lines }) => lines.failed), finish] },
      ],
    };
    return [kind, { invoke }];
  });
  const routes = [...requests.keys()].map((kind) => ({
    guard: ({ context }: Args) => left(memoryOf(context))[0]?.kind === kind,
    target: kind,
  }));
  // The result must be heard, so the caller cannot leave from here.
  const own = site.events.filter((event) => /^[A-Z]/.test(event) || event === "call.ask_for_person");
  const withdrawn = [...[...requests.keys()].map(actionOf), ...own, END, "call.cancel", "call.start_over"];
  return {
    initial: "next",
    on: Object.fromEntries(withdrawn.map((event) => [event, {}])),
    states: uniqueStates([["next", { tags: [PASSING], always: [...routes, { target: next }] }], ...states]),
  };
}
