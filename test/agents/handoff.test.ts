import { execFileSync } from "node:child_process";
import { defineFlow } from "ringfence";
import { agent } from "ringfence/agents";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { z } from "zod";
import { checkFlow } from "../../src/check/check.ts";
import { expectTypeErrors } from "../support/type-checks.ts";

test("the checker reports an answer that the next agent would refuse", async () => {
  const echo = (input) =>
    agent({
      instructions: "Go on.",
      input,
      output: z.object({ dish: z.string() }),
      outcomes: { named: { dish: "Soup" }, blank: { dish: "" } },
    });
  const flow = defineFlow({
    name: "handoff",
    calls: false,
    context: { dish: "" },
    effects: { name: echo(z.object({})), price: echo(z.object({ dish: z.string().min(1) })) },
    machine: {
      initial: "naming",
      states: {
        naming: {
          invoke: {
            src: "name",
            onDone: { target: "pricing", actions: assign(({ event }) => event.output) },
            onError: "done",
          },
        },
        pricing: {
          invoke: {
            src: "price",
            input: ({ context: { dish } }) => ({ dish }),
            onDone: "done",
            onError: "done",
          },
        },
        done: { type: "final" },
      },
    },
  });
  expect((await checkFlow(flow)).findings).toMatchObject([
    {
      message: expect.stringMatching(/^pricing gives price .* dish: Too small/),
      dialogue: expect.arrayContaining([expect.stringContaining("blank")]),
    },
  ]);
});

test("a handoff that does not fit is a type error", () => {
  const sound = `
    import { defineFlow } from "ringfence";
    import { agent, feedback } from "ringfence/agents";
    import { z } from "zod";
    const dish = z.object({ dish: z.string() });
    const writer = agent({
      instructions: "Write.",
      input: z.object({ brief: z.string(), draft: dish.nullable(), critique: z.string().nullable() }),
      output: dish,
      outcomes: { named: { dish: "Soup" } },
    });
    const critic = agent({
      instructions: "Judge.",
      input: z.object({ brief: z.string(), draft: dish }),
      output: z.object({ accepted: z.boolean(), critique: z.string() }),
      outcomes: { content: { accepted: true, critique: "" } },
    });
    feedback("review", { writer, critic }).state<object>({ brief: () => "lunch" });
    defineFlow({
      name: "typed",
      calls: false,
      effects: { critic },
      machine: {
        initial: "a",
        states: {
          a: {
            invoke: {
              src: "critic",
              input: () => ({ brief: "", draft: { dish: "Stew" } }),
              onDone: { guard: ({ event }) => event.output.accepted, target: "b" },
            },
          },
          b: { type: "final" },
        },
      },
    });`;
  expectTypeErrors(sound, {
    outcome: ['dish: "Soup"', "dish: 4"],
    input: ['dish: "Stew"', "dish: 4"],
    output: ["event.output.accepted", "event.output.liked"],
    critic: ["draft: dish }", "draft: z.object({ title: z.string() }) }"],
    brief: ['() => "lunch"', "() => 4"],
  });
});

test("importing the entry does not load Mastra's agents", () => {
  const code = `
    import { registerHooks } from "node:module";
    const seen = [];
    registerHooks({ resolve: (name, context, next) => (seen.push(name), next(name, context)) });
    await import(${JSON.stringify(new URL("../../src/agents/index.ts", import.meta.url))});
    console.log(JSON.stringify(seen));`;
  const seen = JSON.parse(
    execFileSync(process.execPath, ["--input-type=module", "-e", code], { encoding: "utf8" }),
  );
  expect(seen).toContain("./ask.ts");
  expect(seen).not.toContain("@mastra/core/agent");
});
