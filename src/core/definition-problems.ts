import { z } from "zod";
import { isRecord } from "./json.ts";

const named = <T extends z.ZodType>(pattern: RegExp, rule: string, item: T): z.ZodType =>
  z.record(z.string().regex(pattern), item, {
    error: (issue) => (issue.code === "invalid_key" ? rule : "must be an object"),
  });

const hasFunction = (name: string) => (value: unknown) =>
  isRecord(value) && typeof value[name] === "function";

const params = named(
  /^(?!type$)[a-zA-Z]\w*$/,
  'a parameter is named with letters and digits, and not "type"',
  z
    .custom(hasFunction("parse"), {
      abort: true,
      error: "must be digits(), money(), choice(), text() or secret()",
    })
    .refine(hasFunction("fromWords"), "must be digits(), money(), choice(), text() or secret()"),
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
  })
  .refine((found) => !(found.key && found.params), "has both key and params; a key cannot supply params");

const tool = z
  .looseObject({ description: z.string("a look-up needs a description"), params: params.optional() })
  .refine(
    (found) => hasFunction("run")(found) || hasFunction("execute")(found),
    "must come from lookup(), or from Mastra's createTool()",
  );

const definition = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,62}$/, 'must be lower-case letters, digits and dashes, such as "bank"'),
  version: z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .optional(),
  title: z.string().optional(),
  persona: z.string().optional(),
  demo: z.record(z.string(), z.string()).optional(),
  migrations: z.array(z.string()).optional(),
  context: z.record(z.string(), z.unknown()).optional(),
  actions: named(/^[A-Z][A-Z0-9_]*$/, "an action is named in capitals, such as SUBMIT_ID", action),
  effects: named(
    /^[\w-]+$/,
    "an effect is named with letters, digits and dashes",
    z.looseObject({ timeoutMs: z.number("wrap the function in effect()").positive() }, "wrap it in effect()"),
  ).optional(),
  tools: named(
    /^(?!take_action$|get_current_state$)[\w-]{1,64}$/,
    "a look-up is named with up to 64 letters, digits and dashes, and not take_action or get_current_state",
    tool,
  ).optional(),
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
