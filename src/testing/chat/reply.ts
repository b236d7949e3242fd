import type { ServerResponse } from "node:http";
import { randomId } from "../strict/encoding.ts";
import { sendJson } from "../strict/loopback-server.ts";
import type { ChatBody } from "./request.ts";
import type { ScriptedReply } from "./types.ts";

const CHARS_PER_TOKEN = 4;
const PIECE = /.{1,16}/gsu;
const CODES: Record<number, string> = { 401: "invalid_api_key", 429: "rate_limit_exceeded" };

export function sendError(response: ServerResponse, status: number, message: string): void {
  const type = status >= 500 ? "server_error" : status === 429 ? "requests" : "invalid_request_error";
  sendJson(response, status, { error: { message, type, param: null, code: CODES[status] ?? null } });
}

function contentOf(reply: ScriptedReply): string | null {
  if ("text" in reply) return reply.text;
  if ("json" in reply) return JSON.stringify(reply.json);
  return "malformed" in reply ? '{"answer": "It stops half' : null;
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);
}

export function sendReply(response: ServerResponse, request: ChatBody, reply: ScriptedReply): void {
  if ("status" in reply) {
    if (reply.retryAfter !== undefined) response.setHeader("retry-after", reply.retryAfter);
    sendError(response, reply.status, reply.message ?? "The script refused this request.");
    return;
  }
  const content = contentOf(reply);
  const calls = ("calls" in reply ? reply.calls : []).map(({ name, args = {} }) => ({
    id: randomId("call_", 12),
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const finish = calls.length > 0 ? "tool_calls" : "malformed" in reply ? "length" : "stop";
  const guess = { input: tokensIn(request.messages), output: tokensIn(content ?? calls), cached: 0 };
  const { input, output, cached = 0 } = reply.usage ?? guess;
  const usage = {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
  };
  const head = { id: randomId("chatcmpl-"), created: Math.floor(Date.now() / 1000), model: request.model };
  if (!request.stream) {
    const message = {
      role: "assistant",
      content,
      refusal: null,
      ...(calls.length > 0 && { tool_calls: calls }),
    };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: finish }];
    sendJson(response, 200, { ...head, object: "chat.completion", choices, usage });
    return;
  }

  const deltas = [
    { role: "assistant", content: content === null ? null : "", refusal: null },
    ...(content?.match(PIECE) ?? []).map((piece) => ({ content: piece })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
      ...(call.function.arguments.match(PIECE) ?? []).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ];
  const counted = request.stream_options?.include_usage;
  const send = (fields: object): void => {
    const chunk = { ...head, object: "chat.completion.chunk", ...(counted && { usage: null }), ...fields };
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const delta of deltas) send({ choices: [{ index: 0, delta, finish_reason: null }] });
  send({ choices: [{ index: 0, delta: {}, finish_reason: finish }] });
  if (counted) send({ choices: [], usage });
  response.end("data: [DONE]\n\n");
}
