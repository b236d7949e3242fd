import { defineFlow } from "ringfence";
import { agent } from "ringfence/agents";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { z } from "zod";
import { scripted, scriptedRun } from "./scripted-run.ts";

const namer = (options = {}) =>
  agent({
    instructions: "Name a dish.",
    input: z.object({ taste: z.string() }),
    output: z.object({ dish: z.string().min(1), note: z.string().optional() }),
    outcomes: { named: { dish: "Soup" } },
    ...options,
  });

const naming = (options = {}, input = { taste: "warm", card: "4111" }, more = {}) =>
  defineFlow({
    name: "naming",
    calls: false,
    context: { dish: "", problem: "" },
    output: { schema: z.object({ dish: z.string() }), from: ({ dish }) => ({ dish }) },
    effects: { name: namer(options) },
    machine: {
      initial: "naming",
      states: {
        naming: {
          invoke: {
            src: "name",
            input,
            onDone: { target: "done", actions: assign({ dish: ({ event }) => event.output.dish }) },
            onError: { target: "failed", actions: assign({ problem: ({ event }) => event.error.message }) },
          },
          ...more,
        },
        done: { type: "final" },
        failed: { type: "final", meta: { fails: "{problem}" } },
      },
    },
  });

const SOUP = { json: { dish: "Soup" } };
const DONE = { status: "done", output: { dish: "Soup" } };
const failed = (text) => ({ status: "failed", error: expect.stringContaining(text) });

test("the model is sent the instructions and the declared input, and nothing else", async () => {
  const model = await scripted([SOUP]);
  const { result } = await scriptedRun(naming(), model);
  expect(await result()).toEqual(DONE);
  expect(model.requests[0].body.messages).toEqual([
    { role: "system", content: "Name a dish." },
    { role: "user", content: '{"taste":"warm"}' },
  ]);
});

test("the provider is asked to enforce a schema only if it can", async () => {
  const model = await scripted(() => SOUP);
  for (const options of [{}, { output: z.object({ dish: z.string() }) }])
    await (await scriptedRun(naming(options), model)).result();
  expect(model.requests.map(({ body }) => body.response_format.json_schema.strict)).toEqual([false, true]);
});

test.each([
  ["does not fit", {}, { taste: 4 }, "taste: Invalid input: expected string"],
  ["holds a secret", { input: z.object({ pin: z.unknown() }) }, { pin: { secret: "s1" } }, "holds a secret"],
])("an input that %s is never sent", async (_, options, input, why) => {
  const model = await scripted([]);
  expect(await (await scriptedRun(naming(options, input), model)).result()).toEqual(failed(why));
});

test("an invalid answer is put back with the reason, and every try is booked", async () => {
  const usage = (input) => ({ input, cached: 10, output: 5 });
  const model = await scripted([
    { malformed: true, usage: usage(100) },
    { json: { dish: "" }, usage: usage(200) },
    { json: { dish: "Ice" }, usage: usage(300) },
    { text: '```json\n{"dish":"Soup","note":null}\n```', usage: usage(400) },
  ]);
  const check = ({ dish }, { taste }) => (dish === "Ice" ? `Ice is not ${taste}.` : undefined);
  const it = await scriptedRun(naming({ tries: 4, check }), model);
  expect(await it.result()).toEqual(DONE);
  expect(model.requests.slice(1).map(({ messages }) => messages.at(-1).text)).toEqual([
    expect.stringContaining("It is not JSON."),
    expect.stringContaining("dish: Too small"),
    expect.stringContaining("Ice is not warm."),
  ]);
  expect(await it.usage()).toMatchObject(
    [240, 440, 640, 840].map((micros) => ({ seq: 1, state: "naming", model: "scripted", micros })),
  );
});

test("the tries are counted across a rate limit, and then the error path is taken", async () => {
  const model = await scripted([
    { text: "Soup" },
    { text: "" },
    { status: 429 },
    { calls: [{ name: "cook" }] },
  ]);
  const { first, result, usage } = await scriptedRun(naming(), model);
  await first.quiet();
  await first.pass(1_000);
  expect(await result()).toEqual(failed("no usable answer in 3 tries. There are no tools."));
  expect(await usage()).toHaveLength(3);
});

test("a rate limit waits as long as it asks, in the journal, and a server error is retried", async () => {
  const model = await scripted([{ status: 429, retryAfter: 90 }, { status: 500 }, SOUP]);
  const { first, result, journal } = await scriptedRun(naming(), model);
  await first.quiet();
  await first.pass(89_999);
  expect(model.requests).toHaveLength(1);
  await first.pass(1);
  await first.pass(2_000);
  expect(await result()).toEqual(DONE);
  expect((await journal()).map(({ input }) => input.kind)).toEqual(["start", "retry", "retry", "effect"]);
});

test.each([
  [{ status: 400, message: "Too long." }, "answered 400: Too long."],
  [{ status: 429, retryAfter: 3_600 }, "asks for a wait of 60 min"],
])("what no retry would mend takes the error path at once: %o", async (reply, why) => {
  const { result } = await scriptedRun(naming(), await scripted([reply]));
  expect(await result()).toEqual(failed(why));
});

test("a wrong key is not retried", async () => {
  const model = await scripted([], ["The API key is wrong or missing."]);
  const { result } = await scriptedRun(naming(), model, {}, { AGENT_API_KEY: "wrong" });
  expect(await result()).toEqual(failed("refused the key (401). Check AGENT_API_KEY"));
});

test("a key that the provider quotes does not reach the journal", async () => {
  const model = await scripted(() => ({ status: 500, message: `No use: ${model.settings.AGENT_API_KEY}` }));
  const { result, journal } = await scriptedRun(naming({ retry: { attempts: 1 } }), model);
  expect(await result()).toEqual(failed("No use: [key]"));
  expect(JSON.stringify(await journal())).not.toContain(model.settings.AGENT_API_KEY);
});

test("a server that is not there is tried again", async () => {
  const model = await scripted([]);
  await model.close();
  const { first, result } = await scriptedRun(naming({ retry: { attempts: 2 } }), model);
  expect(await result()).toBeUndefined();
  await first.pass(1_000);
  expect(await result()).toEqual(failed("gave no answer"));
});

test("with no model, the error says what to set", async () => {
  const { result } = await scriptedRun(naming());
  expect(await result()).toEqual(failed("Set AGENT_MODEL"));
});

test("an agent may name its own server, or be given an AI SDK model", async () => {
  const model = await scripted([SOUP]);
  const { AGENT_BASE_URL: url, AGENT_API_KEY: apiKey } = model.settings;
  const doGenerate = async () => ({
    content: [{ type: "text", text: '{"dish":"Soup"}' }],
    finishReason: "stop",
    usage: { inputTokens: 7, outputTokens: 3, totalTokens: 10 },
    warnings: [],
  });
  const sdk = {
    specificationVersion: "v2",
    provider: "house.chat",
    modelId: "cook",
    supportedUrls: {},
    doGenerate,
  };
  for (const [own, booked] of [
    [
      { id: "local/scripted", url, apiKey },
      { model: "local/scripted", micros: expect.any(Number) },
    ],
    [sdk, { model: "house/cook", input_tokens: 7, micros: null }],
  ]) {
    const { result, usage } = await scriptedRun(naming({ model: own }));
    expect(await result()).toEqual(DONE);
    expect(await usage()).toMatchObject([booked]);
  }
});

test("a model that never answers is asked again, and then the error path is taken", async () => {
  const model = await scripted(() => ({ ...SOUP, held: true }));
  const { first, result } = await scriptedRun(naming({ timeoutMs: 5_000, retry: { attempts: 2 } }), model);
  await model.request(0);
  await first.pass(5_000);
  await first.clock.advance(1_000);
  await model.request(1);
  await first.pass(5_000);
  expect(await result()).toEqual(failed("It took more than 5000 ms."));
  await model.until(() => model.requests.every(({ aborted }) => aborted));
});

test.each([
  [2, DONE],
  [1, { status: "failed", error: expect.any(String) }],
])("a crash never parks the run (%i attempts)", async (attempts, ending) => {
  const model = await scripted([{ ...SOUP, held: true }, SOUP]);
  const { first, node, result } = await scriptedRun(naming({ retry: { attempts } }), model);
  await model.request(0);
  first.kill();
  const second = node();
  await second.recover();
  await second.pass(1_000);
  expect(await result(second)).toEqual(ending);
});

test("leaving the state aborts the request", async () => {
  const model = await scripted([{ ...SOUP, held: true }]);
  const { first, result } = await scriptedRun(naming({}, undefined, { after: { 500: "done" } }), model);
  const request = await model.request(0);
  await first.pass(500);
  await model.until(() => request.aborted);
  expect(await result()).toEqual({ status: "done", output: { dish: "" } });
});

test("in parallel regions, each agent's cost is its own state's", async () => {
  const region = (taste) => ({
    initial: "asking",
    states: {
      asking: { invoke: { src: "name", input: { taste }, onDone: "done", onError: "done" } },
      done: { type: "final" },
    },
  });
  const flow = defineFlow({
    name: "menu",
    calls: false,
    effects: { name: namer() },
    machine: {
      initial: "both",
      states: {
        both: { type: "parallel", states: { main: region("warm"), sweet: region("sugary") }, onDone: "done" },
        done: { type: "final" },
      },
    },
  });
  const model = await scripted(({ input }) => ({ ...SOUP, usage: { input: input.taste.length, output: 1 } }));
  const { result, usage } = await scriptedRun(flow, model);
  await result();
  expect(await usage()).toMatchObject([
    { seq: 1, state: "both.main.asking", input_tokens: 4 },
    { seq: 1, state: "both.sweet.asking", input_tokens: 6 },
  ]);
});

test.each([
  [{ outcomes: { named: { dish: 4 } } }, "The outcome named does not fit the agent's output. dish:"],
  [{ outcomes: undefined }, "An agent needs outcomes"],
  [{ output: z.string() }, "must be an object"],
  [{ output: z.object({ at: z.date() }) }, "what JSON can hold"],
  [{ input: { taste: "string" } }, "An agent's input must be a zod schema"],
  [{ instructions: " " }, "needs instructions"],
  [{ tries: 0 }, "tries must be a whole number"],
])("a fault in the definition is named at once (%#)", (options, why) => {
  expect(() => namer(options)).toThrow(why);
});
