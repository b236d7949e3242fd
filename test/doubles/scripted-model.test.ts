import OpenAI from "openai";
import { ScriptedModel } from "ringfence/testing";
import { expect, test } from "vitest";

function completions({ settings }, apiKey = settings.AGENT_API_KEY) {
  return new OpenAI({ baseURL: settings.AGENT_BASE_URL, apiKey, maxRetries: 0 }).chat.completions;
}

const HELLO = { model: "scripted", messages: [{ role: "user", content: "Hello" }] };
const usage = { input: 9, cached: 2, output: 4 };

test.each([
  [{ text: "A reply that is long enough\nfor several pieces." }, "stop"],
  [
    { calls: [{ name: "weigh", args: { what: "a sack of long-grain rice" } }, { name: "rest" }] },
    "tool_calls",
  ],
])("OpenAI's client reads the same answer, streamed or not (%#)", async (reply, finish_reason) => {
  await using model = await ScriptedModel.start(() => ({ ...reply, usage }));
  const whole = await completions(model).create(HELLO);
  const stream = completions(model).stream({ ...HELLO, stream_options: { include_usage: true } });
  const tool_calls = reply.calls?.map(({ name, args = {} }) => ({
    function: { name, arguments: JSON.stringify(args) },
  }));
  for (const answer of [whole, await stream.finalChatCompletion()]) {
    expect(answer).toMatchObject({
      choices: [
        { finish_reason, message: { content: reply.text ?? null, ...(tool_calls && { tool_calls }) } },
      ],
      usage: { prompt_tokens: 9, completion_tokens: 4, prompt_tokens_details: { cached_tokens: 2 } },
    });
  }
  expect(model.violations).toEqual([]);
});

const call = { id: "a", type: "function", function: { name: "weigh", arguments: "{}" } };
const loose = { type: "object", properties: { a: { type: "string" } }, additionalProperties: false };

test.each([
  [{ model: "other" }, 404, "no model other"],
  [{ temprature: 1 }, 400, "temprature"],
  [{ tool_choice: "auto" }, 400, "need 'tools'"],
  [{ messages: [{ role: "assistant", tool_calls: [call] }] }, 400, "not followed by its result"],
  [{ messages: [{ role: "tool", tool_call_id: "a", content: "" }] }, 400, "follows no such call"],
  [
    { response_format: { type: "json_schema", json_schema: { name: "r", strict: true, schema: loose } } },
    400,
    "must include 'a'",
  ],
  [{}, 400, "no reply for request 0"],
])("a request is refused and listed: %o", async (change, status, why) => {
  await using model = await ScriptedModel.start([]);
  await expect(completions(model).create({ ...HELLO, ...change })).rejects.toMatchObject({ status });
  expect(model.violations).toEqual([expect.stringContaining(why)]);
});

test("a wrong key gets 401, and a rate limit says when to come back", async () => {
  await using model = await ScriptedModel.start([{ status: 429, retryAfter: 7 }]);
  await expect(completions(model, "wrong").create(HELLO)).rejects.toMatchObject({ code: "invalid_api_key" });
  const { status, headers } = await completions(model)
    .create(HELLO)
    .catch((error) => error);
  expect([status, headers.get("retry-after")]).toEqual([429, "7"]);
});
