import { z } from "zod";
import { SIP_ADDRESS } from "./call-control.ts";
import { isRecord } from "./json.ts";
import { LOCALES } from "./language.ts";
import { readPhoneNumber } from "./phone-number.ts";
import { ENGLISH } from "./phrases.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import { wordsOf } from "./words.ts";

const named = <T extends z.ZodType>(pattern: RegExp, rule: string, item: T): z.ZodType =>
  z.record(z.string().regex(pattern), item, {
    error: (issue) => (issue.code === "invalid_key" ? rule : "must be an object"),
  });

const hasFunction = (name: string) => (value: unknown) =>
  isRecord(value) && typeof value[name] === "function";

const A_VALUE = "must be a value type, such as digits(4), money() or date()";

export const params = named(
  /^(?!type$)[a-zA-Z]\w*$/,
  'a parameter is named with letters and digits, and not "type"',
  z
    .custom(hasFunction("parse"), {
      abort: true,
      error: A_VALUE,
    })
    .refine(hasFunction("fromWords"), A_VALUE),
);

const action = z
  .strictObject({
    description: z.string().optional(),
    params: params.optional(),
    phrases: z.array(z.string().min(1)).optional(),
    key: z
      .string()
      .regex(/^[0-9*]$/, 'must be one of "0" to "9", or "*"')
      .optional(),
    consent: z
      .union(
        [z.literal(true), z.strictObject({ effects: z.array(z.string()) })],
        'must be true, or list what it allows, such as { effects: ["transfer"] }',
      )
      .optional(),
  })
  .refine(
    (found) => !Object.values(Object(found.params)).some((it) => Object(it).kind === "offer"),
    "has an offer() among its params. Only a form or a request can look offers up",
  )
  .refine(
    (found) => !(found.consent && found.params),
    "has both consent and params. Gather the values first, so that they can be read back",
  );

const outcomes = z
  .custom(
    (it) => isRecord(it) && Object.keys(it).length > 0,
    "must name each, such as { found: 1, none: null }",
  )
  .optional();

const tool = z
  .looseObject({
    description: z.string("a look-up needs a description"),
    params: params.optional(),
    outcomes,
  })
  .refine(
    (found) => hasFunction("run")(found) || hasFunction("execute")(found),
    "must come from lookup(), or from Mastra's createTool()",
  );

const ADDRESS = "must be a phone number such as +15555550100, or a sip: address";
const address = z.string(ADDRESS).refine((to) => readPhoneNumber(to) || SIP_ADDRESS.test(to), ADDRESS);
const ringMs = z.number().min(5_000).max(600_000);
const target = z.preprocess(
  (given) => (isRecord(given) ? given : { to: given }),
  z.strictObject({ to: address, ringMs: ringMs.optional() }),
);

const someOf = (known: object, item: z.ZodType): z.ZodType =>
  z.strictObject(Object.fromEntries(Object.keys(known).map((key) => [key, item.optional()])));

export const aFunction = z.custom((it) => typeof it === "function", "must be a function");

// Ignoring it would let an effect run twice that its author meant to run once.
const misplaced = z.never("write retry: { attempts }").optional();

const effect = z.looseObject(
  {
    run: aFunction,
    attempts: misplaced,
    retries: misplaced,
    timeoutMs: z.number("wrap the function in effect()").positive(),
    readOnly: z.boolean().optional(),
    outcomes,
    retry: z
      .strictObject({
        attempts: z.int().min(1),
        delayMs: z.number().min(0),
        maxDelayMs: z.number().min(0),
        when: aFunction,
      })
      .partial()
      .optional(),
  },
  "wrap it in effect()",
);

const saga = z.looseObject({
  steps: z
    .array(
      z.object({
        name: z.string().regex(/^[a-zA-Z]\w*$/, "a step is named with letters and digits"),
        run: effect,
        undo: effect.optional(),
      }),
    )
    .min(1, "a saga needs a step")
    .refine(
      (steps) => new Set(steps.map(({ name }) => name)).size === steps.length,
      "two have the same name",
    ),
});

// A union would report the faults of both kinds.
export const effectOrSaga = z.unknown().check(({ value, issues }) => {
  const found = (isRecord(value) && "steps" in value ? saga : effect).safeParse(value).error?.issues ?? [];
  issues.push(
    ...found.map(({ path, message }) => ({ code: "custom" as const, input: value, path, message })),
  );
});

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

const tools = named(
  /^(?!take_action$|get_current_state$)[\w-]{1,64}$/,
  "a look-up is named with up to 64 letters, digits and dashes, and not take_action or get_current_state",
  tool,
);

const byFormName = named(
  /^(?!forms$|agenda$)[a-z][a-z\d]*([A-Z][a-z\d]+)*$/,
  'it is named like book or newPatient, and not "forms" or "agenda"',
  z.unknown(),
);

const words = z.string().trim().min(1);

const definition = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,62}$/, 'must be lower-case letters, digits and dashes, such as "bank"'),
  version: z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .optional(),
  upgrades: named(
    /^[1-9]\d*$/,
    "an upgrade is listed under the version that it starts from",
    aFunction,
  ).optional(),
  calls: z.boolean().optional(),
  endless: z.boolean().optional(),
  output: z
    .strictObject(
      { schema: z.custom(hasFunction("safeParse"), "must be a zod schema"), from: aFunction },
      "must be { schema, from }: a zod schema, and a function of the context",
    )
    .optional(),
  identity: aFunction.optional(),
  title: z.string().optional(),
  persona: z.string().optional(),
  demo: z.record(z.string(), z.string()).optional(),
  migrations: z.array(z.string()).optional(),
  inputs: params
    .refine((all) => !Object.values(Object(all)).some((it) => Object(it).secret), "cannot hold a secret")
    .optional(),
  context: z
    .custom(
      (it) => isRecord(it) || typeof it === "function",
      "must be an object, or a function that gives one",
    )
    .optional(),
  targets: z.record(z.string(), target).optional(),
  timeZone: z.string().refine(isTimeZone, 'must be an IANA time zone, such as "America/Chicago"').optional(),
  locale: z.enum(LOCALES).optional(),
  translations: z
    .partialRecord(
      z.enum(LOCALES),
      z.record(z.string(), z.union([words, z.array(words).min(1)], "must be a text, or a list of phrases")),
      {
        error: `must be listed by language: ${LOCALES.join(" or ")}`,
      },
    )
    .optional(),
  phrases: someOf(
    ENGLISH,
    z.array(z.string().refine((it) => wordsOf(it).length > 0, "has no words")),
  ).optional(),
  lines: someOf(STOCK_LINES, z.string().trim().min(1)).optional(),
  limits: z
    .strictObject({
      callMs: z.number().min(1_000),
      silenceMs: z.number().min(1_000),
      reprompts: z.int().min(0),
      ringBackMs: z.number().min(0),
    })
    .partial()
    .optional(),
  actions: named(/^[A-Z][A-Z0-9_]*$/, "an action is named in capitals, such as SUBMIT_ID", action).optional(),
  forms: byFormName.optional(),
  requests: byFormName.optional(),
  effects: named(/^[\w-]+$/, "an effect is named with letters, digits and dashes", effectOrSaga).optional(),
  tools: tools.optional(),
  asides: tools.optional(),
  invariants: z.array(z.unknown(), "must be a list").optional(),
  machine: z.custom(
    (machine) => isRecord(machine) && isRecord(machine.states) && Object.keys(machine.states).length > 0,
    "must be an XState config or machine, with at least one state",
  ),
});

export function describeIssues(error: z.ZodError | undefined, prefix: string[] = []): string[] {
  return (error?.issues ?? []).map(
    (issue) => `${[...prefix, ...issue.path].join(".") || "the definition"}: ${issue.message}`,
  );
}

/** Node runs a flow without checking its types, so the definition's shape is checked here too. */
export function definitionProblems(found: unknown): string[] {
  return describeIssues(definition.safeParse(found).error);
}
