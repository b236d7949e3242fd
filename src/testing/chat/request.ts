import { z } from "zod";
import { fromJson, isRecord } from "../strict/encoding.ts";
import type { ChatMessage, ChatRequest } from "./types.ts";

const name = z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, underscores or dashes");
const content = z.union([
  z.string(),
  z.array(z.strictObject({ type: z.literal("text"), text: z.string() })).min(1),
]);
const jsonSchema = z.record(z.string(), z.unknown());
const described = { name, description: z.string().optional(), strict: z.boolean().nullish() };

const toolCall = z.strictObject({
  id: z.string().min(1),
  type: z.literal("function"),
  function: z.strictObject({ name: z.string(), arguments: z.string() }),
});

const message = z.discriminatedUnion("role", [
  z.strictObject({ role: z.enum(["system", "developer", "user"]), content, name: name.optional() }),
  z
    .strictObject({
      role: z.literal("assistant"),
      content: content.nullish(),
      name: name.optional(),
      refusal: z.string().nullish(),
      tool_calls: z.array(toolCall).min(1).optional(),
    })
    .refine((it) => it.tool_calls || (it.content ?? null) !== null, "needs content or tool_calls"),
  z.strictObject({ role: z.literal("tool"), content, tool_call_id: z.string() }),
]);

const body = z.strictObject({
  model: z.string(),
  messages: z.array(message).min(1),
  tools: z
    .array(
      z.strictObject({
        type: z.literal("function"),
        function: z.strictObject({ ...described, parameters: jsonSchema.optional() }),
      }),
    )
    .min(1)
    .max(128)
    .optional(),
  tool_choice: z
    .union([
      z.enum(["none", "auto", "required"]),
      z.strictObject({ type: z.literal("function"), function: z.strictObject({ name }) }),
    ])
    .optional(),
  parallel_tool_calls: z.boolean().optional(),
  response_format: z
    .discriminatedUnion("type", [
      z.strictObject({ type: z.enum(["text", "json_object"]) }),
      z.strictObject({
        type: z.literal("json_schema"),
        json_schema: z.strictObject({ ...described, schema: jsonSchema }),
      }),
    ])
    .optional(),
  stream: z.boolean().nullish(),
  stream_options: z.strictObject({ include_usage: z.boolean().optional() }).nullish(),
  temperature: z.number().min(0).max(2).nullish(),
  top_p: z.number().min(0).max(1).nullish(),
  frequency_penalty: z.number().min(-2).max(2).nullish(),
  presence_penalty: z.number().min(-2).max(2).nullish(),
  max_tokens: z.int().min(1).nullish(),
  max_completion_tokens: z.int().min(1).nullish(),
  seed: z.int().nullish(),
  stop: z.union([z.string(), z.array(z.string()).max(4)]).nullish(),
  reasoning_effort: z.string().nullish(),
  store: z.boolean().nullish(),
  user: z.string().optional(),
});

export type ChatBody = z.infer<typeof body>;

function looseness(schema: unknown): string | undefined {
  if (!isRecord(schema)) return undefined;
  const unsupported = ["oneOf", "allOf", "not"].find((keyword) => keyword in schema);
  if (unsupported) return `'${unsupported}' is not permitted`;
  const { properties = {}, required = [], items, anyOf = [], definitions = {}, $defs = {} } = schema;
  if (schema.type === "object") {
    if (schema.additionalProperties !== false) return "'additionalProperties' must be false";
    const optional = Object.keys(Object(properties)).find((key) => !Object(required).includes(key));
    if (optional) return `'required' must include '${optional}'`;
  }
  const inner = [properties, anyOf, definitions, $defs].flatMap((it) => Object.values(Object(it)));
  return [items, ...inner].map(looseness).find(Boolean);
}

function schemaFault(where: string, schema: Record<string, unknown>, strict: unknown): string | undefined {
  const fault = schema.type === "object" ? strict && looseness(schema) : "its type must be 'object'";
  return fault ? `Invalid schema for ${where}: ${fault}.` : undefined;
}

function orderFault({ messages }: ChatBody): string | undefined {
  let awaited: string[] = [];
  for (const it of messages) {
    if (it.role === "tool") {
      if (!awaited.includes(it.tool_call_id)) return `The result of ${it.tool_call_id} follows no such call.`;
      awaited = awaited.filter((id) => id !== it.tool_call_id);
    } else if (awaited.length > 0) break;
    else if (it.role === "assistant") awaited = (it.tool_calls ?? []).map(({ id }) => id);
  }
  return awaited.length > 0 ? `The tool call ${awaited[0]} is not followed by its result.` : undefined;
}

function ruleBroken(request: ChatBody): string | undefined {
  const { tools, response_format: format } = request;
  if (!tools && (request.tool_choice || request.parallel_tool_calls !== undefined))
    return "'tool_choice' and 'parallel_tool_calls' need 'tools'.";
  if (request.stream_options && !request.stream) return "'stream_options' needs 'stream'.";
  if (format?.type === "json_object" && !/json/i.test(JSON.stringify(request.messages)))
    return "'json_object' needs the word JSON in a message.";
  return [
    orderFault(request),
    format?.type === "json_schema"
      ? schemaFault("response_format", format.json_schema.schema, format.json_schema.strict)
      : undefined,
    ...(tools ?? []).map(
      ({ function: it }) => it.parameters && schemaFault(it.name, it.parameters, it.strict),
    ),
  ].find(Boolean);
}

/** A string says why the request is refused. */
export function parseBody(text: string): ChatBody | string {
  const { data, error } = body.safeParse(fromJson(text));
  if (data) return ruleBroken(data) ?? data;
  return error.issues.map(({ path, message }) => `${path.join(".") || "The body"}: ${message}.`).join(" ");
}

function plain(it: ChatBody["messages"][number]): ChatMessage {
  const calls = it.role === "assistant" ? (it.tool_calls ?? []) : [];
  return {
    role: it.role,
    text: Array.isArray(it.content) ? it.content.map(({ text }) => text).join("") : (it.content ?? ""),
    calls: calls.map(({ function: call }) => ({ name: call.name, args: fromJson(call.arguments) })),
  };
}

export function requestOf(sent: ChatBody, index: number): ChatRequest {
  const all = sent.messages.map(plain);
  const system = all.filter(({ role }) => role === "system" || role === "developer");
  return {
    index,
    instructions: system.map(({ text }) => text).join("\n"),
    messages: all.filter((it) => !system.includes(it)),
    input: fromJson(all.find(({ role }) => role === "user")?.text ?? ""),
    tools: (sent.tools ?? []).map((tool) => tool.function.name),
    body: sent,
    aborted: false,
  };
}
