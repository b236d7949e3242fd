import { z } from "zod";
import { LOCALES } from "../core/language.ts";
import { byField, expression, json, name, named, names, noted, oneOrMore, text } from "./shape-parts.ts";

const oneAction = z
  .strictObject({
    assign: noted(
      named(
        /^[a-zA-Z]\w*(\.(?!constructor$|prototype$)[a-zA-Z]\w*)?$/,
        "must be a field, or field.part",
        json,
      ),
      "New values by context field, or by field.part. Each text in them is an expression.",
    ),
    say: text,
    raise: z.union([
      name,
      z.strictObject({ type: name, delay: z.int().min(0).optional(), id: name.optional() }),
    ]),
    cancel: name,
    transferTo: name,
    hangUp: z.literal(true),
    setLanguage: z.enum(LOCALES),
  })
  .partial();

const actions = oneOrMore(
  noted(oneAction, "Machine actions, which run in the order written.", "machineAction"),
);

const transition = noted(
  z.union([
    name,
    z
      .strictObject({
        target: oneOrMore(name),
        guard: expression,
        actions,
        reenter: z.boolean(),
        meta: z.strictObject({ refusal: text }),
        description: text,
      })
      .partial(),
  ]),
  "A target, or a transition.",
  "transition",
);
const transitions = oneOrMore(transition);

const invoke = z.strictObject({
  src: noted(z.string(), "An effect in the registry."),
  id: name.optional(),
  input: json.optional(),
  onDone: transitions.optional(),
  onError: transitions.optional(),
});

const meta = z
  .strictObject({
    instructions: text,
    say: text,
    mustHear: z.boolean(),
    forget: z.boolean(),
    prompt: text,
    reveal: names,
    tools: names,
    pauseMs: z.int().min(200).max(5_000),
    parksOnError: z.boolean(),
    form: name,
    askIn: byField(name),
    agenda: z.literal(true),
    hold: names,
    approval: z.strictObject({ title: text, show: names.optional(), permission: name.optional() }),
  })
  .partial();

const STATE_NAME = /^[a-zA-Z][\w-]*$/;
const STATE_RULE = "must be named with letters, digits and dashes, and start with a letter";

const ownParts = z
  .strictObject({
    id: z.string().regex(STATE_NAME, STATE_RULE),
    type: z.enum(["parallel", "final", "history"]),
    description: text,
    initial: name,
    history: z.enum(["shallow", "deep"]),
    target: name,
    tags: names,
    meta,
    entry: actions,
    exit: actions,
    on: z.record(z.string(), transitions),
    always: transitions,
    after: named(/^(0|[1-9]\d{0,11})$/, "must be a whole number of milliseconds", transitions),
    invoke: oneOrMore(invoke),
    onDone: transitions,
  })
  .partial();

export type ActionData = z.infer<typeof oneAction>;
export type TransitionData = z.infer<typeof transition>;
export type InvokeData = z.infer<typeof invoke>;
export type StateData = z.infer<typeof ownParts> & { states?: Record<string, StateData> };

const inner = z.lazy(() => stateShape);

export const stateShape: z.ZodType<StateData> = noted(
  ownParts.extend({ states: named(STATE_NAME, STATE_RULE, inner).optional() }),
  "A state, as in an XState config.",
  "state",
);
