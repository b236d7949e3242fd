import { expect, test } from "vitest";
import recipe from "../../machines/recipe/flow.ts";
import { modelFault } from "../../src/agents/model-fault.ts";
import { spendOf } from "../../src/agents/usage.ts";
import { askOnce, missingModel, missingPrice } from "../../src/cli/agent-checks.ts";
import { readSettings } from "../../src/server/settings.ts";
import { scripted } from "./scripted-run.ts";

test.each([
  [{ AGENT_MODEL: "small" }, "AGENT_MODEL names no provider"],
  [{ AGENT_API_KEY: "k" }, "AGENT_MODEL is not set, but AGENT_API_KEY is"],
  [{ AGENT_MODEL: "small", AGENT_BASE_URL: "http://models.test/v1" }, "AGENT_BASE_URL must be a plain https"],
  [{ AGENT_MODEL: "small", AGENT_BASE_URL: "http://localhost/v1/chat/completions" }, "must end before"],
])("bad settings are named: %o", (environment, why) => {
  expect(() => readSettings(environment)).toThrow(why);
});

test("the doctor names what is missing, and asks the model", async () => {
  const { models } = readSettings((await scripted([{ text: "ready" }, { status: 500 }])).settings);
  expect(missingModel(recipe, readSettings({}).models)).toMatch(
    /^chef will take the error path.*Set AGENT_MODEL/,
  );
  expect(missingModel(recipe, models)).toBeUndefined();
  expect(missingPrice(models)).toContain("MODEL_PRICES");
  expect(await askOnce(models)).toBe("scripted answers");
  await expect(askOnce(models)).rejects.toThrow("answered 500");
});

test.each([
  [{ inputTokens: 10, cachedInputTokens: 4, outputTokens: 1 }, 28],
  [{ inputTokens: 10 }, null],
  [{ inputTokens: -1, outputTokens: 1 }, null],
  [undefined, null],
])("usage of %o costs %s", (usage, micros) => {
  expect(spendOf(usage, "house/cook", new Map([["cook", { textIn: 2, textOut: 8 }]])).micros).toBe(micros);
});

test.each([
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:30 GMT" }, 30_000],
  [{ "retry-after-ms": "250", "retry-after": "1" }, 250],
  [{ "retry-after": "soon" }, 0],
])("%o asks for a wait of %i ms", (responseHeaders, waitMs) => {
  const error = Object.assign(new Error("Slow down."), { statusCode: 429, responseHeaders });
  expect(modelFault(error, { name: "cook", config: "house/cook" }, 0)).toMatchObject({ waitMs });
});
