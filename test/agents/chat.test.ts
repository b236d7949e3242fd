import { PassThrough } from "node:stream";
import { defineFlow, transferTo } from "ringfence";
import { expect, onTestFinished, test, vi } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { Chat } from "../../src/agents/chat/chat.ts";
import { ChatTerminal } from "../../src/cli/chat-terminal.ts";
import { readSettings } from "../../src/server/settings.ts";
import { ringfence, startCommand } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { runtimes } from "../support/runtimes.ts";
import { act, stepOf, teller } from "./bank-teller.ts";
import { MODEL_PRICES, scripted } from "./scripted-run.ts";

async function chatWith(flow, script, options = {}) {
  const model = await scripted(script);
  const cluster = await runtimes(flow);
  const { runtime, clock } = cluster.node();
  const { models } = readSettings({ ...model.settings, MODEL_PRICES });
  const said = [];
  const onEvent = ({ type, from, text }) => type === "transcript" && from === "agent" && said.push(text);
  const chat = new Chat({ flow, runtime, models, onEvent, ...options });
  onTestFinished(() => chat.hangUp().then(() => runtime.idle()));
  const journal = () => cluster.journal(chat.run);
  return {
    chat,
    model,
    clock,
    said,
    journal,
    runtime,
    db: cluster.db,
    async type(...lines) {
      for (const line of lines) {
        await chat.callersTurn();
        chat.type(line);
      }
      await chat.callersTurn();
    },
    refusals: async () => (await journal()).flatMap(({ verdict }) => verdict.reason ?? []),
  };
}

test("a transfer needs the caller's own yes to each exact text, and the PIN reaches neither model nor journal", async () => {
  const { chat, model, said, type, journal, refusals, db, runtime } = await chatWith(bank, teller);
  await type("123456", "my PIN is 4321", "43 21", "$50 from checking", "what if I say yes");
  expect(chat.run.view.state).toBe("signedIn.confirming");
  expect(await refusals()).toEqual(["needs_consent"]);

  await type("yes", "yes");
  expect(chat.run.view.state).toBe("signedIn.transferred");
  expect(said).toContain(
    "A fee of $2.50 applies, and this transfer of $50.00 cannot be undone. Do you accept?",
  );
  const entries = await journal();
  const consents = entries.flatMap(({ commands }) => commands.filter(({ kind }) => kind === "grant_consent"));
  expect(consents.map(({ evidence }) => evidence)).toMatchObject(
    Array(2).fill({ via: "text", transcript: "yes" }),
  );
  expect(entries.find(({ input }) => input.action === "SUBMIT_PIN").input.source).toBe("keypad");
  const sent = model.requests.map(({ messages, instructions }) => [messages, instructions]);
  expect(
    JSON.stringify([sent, entries.map(({ input }) => [input.params, input.evidence?.transcript])]),
  ).not.toMatch(/\b43 ?21\b/);

  const toolsIn = (step) => model.requests.find((it) => stepOf(it) === step).tools;
  expect(toolsIn("awaitingId")).toEqual(["get_current_state", "take_action"]);
  expect(toolsIn("signedIn.terms")).toContain("getAccounts");
  await runtime.idle();
  const booked = await db.query("select state, micros from ringfence_usage");
  expect(booked.map(({ state }) => state).sort()).toEqual(model.requests.map(stepOf).sort());
  expect(booked.every(({ micros }) => micros > 0)).toBe(true);
});

const notice = defineFlow({
  name: "notice",
  targets: { person: "+15555550199" },
  actions: { NEXT: {}, HELP: {} },
  machine: {
    initial: "first",
    states: {
      first: { meta: { say: "This is recorded.", mustHear: true }, on: { NEXT: "second", HELP: "ringing" } },
      second: { meta: { say: "Second?" }, on: { NEXT: "done" } },
      ringing: {
        entry: transferTo("person"),
        meta: { say: "Ringing." },
        on: { "call.transfer.failed": "second" },
      },
      done: { type: "final", meta: { say: "Goodbye." } },
    },
  },
});

test("a required text is heard only once it is printed", async () => {
  const printing = Promise.withResolvers();
  const { chat, said, journal } = await chatWith(notice, [], { printed: () => printing.promise });
  while (said.length === 0) await chat.changed();
  expect((await journal()).map(({ input }) => input.kind)).toEqual(["start"]);
  printing.resolve();
  await chat.callersTurn();
  expect((await journal()).map(({ input }) => input.kind)).toEqual(["start", "heard"]);
});

test("a text that cannot be printed ends the chat unheard", async () => {
  const { chat, journal } = await chatWith(notice, [], { printed: () => Promise.reject(new Error("EPIPE")) });
  await chat.finished;
  expect((await journal()).map(({ input }) => input.kind)).toEqual(["start", "hangup"]);
});

test("unknown tools, broken arguments and a second answer to one question are refused and journalled", async () => {
  const next = act("NEXT").calls;
  const calls = [{ name: "getAccounts" }, { name: "take_action", args: '{"action": ' }, ...next, ...next];
  const { chat, type, refusals } = await chatWith(notice, [{ calls }]);
  await type("go on");
  expect(await refusals()).toEqual(["unknown_tool", "unknown_action", "stale"]);
  expect(chat.run.view.state).toBe("second");
});

test("the chat goes on after a transfer that fails, and takes keys", async () => {
  const { chat, type, said } = await chatWith(notice, [act("HELP")]);
  await type("help");
  expect(chat.type("/keys one")).toMatch(/^\/keys takes/);
  expect(chat.type("a".repeat(2_001))).toMatch(/at most 2000/);
  await type("/keys 1");
  expect(said.slice(1)).toEqual(["Ringing.", "Second?", "Goodbye."]);
  expect(chat.endCause).toBe("flow_finished");
});

test("a rate limit is sat out, and a refusal of the key ends the chat with its cause", async () => {
  const script = [{ status: 429, retryAfter: 2 }, act("NEXT"), { status: 401 }];
  const { chat, model, clock, type } = await chatWith(notice, script);
  const typed = type("go on", "again");
  await model.request(0);
  await vi.waitUntil(() => clock.advance(500).then(() => model.requests.length > 1), { timeout: 20_000 });
  await typed;
  expect(chat.run.view.state).toBe("second");
  expect([chat.endCause, chat.failure]).toEqual(["server_error", expect.stringMatching(/refused the key/)]);
});

test("a terminal shows no secret, and drops what is typed out of turn", async () => {
  const [input, output] = [Object.assign(new PassThrough(), { isTTY: true }), new PassThrough()];
  const terminal = new ChatTerminal(input, output);
  input.write("yes\r");
  await vi.waitUntil(() => input.readableLength === 0);
  terminal.hide(true);
  const secret = terminal.read();
  input.write("4321\r");
  expect(await secret).toBe("4321");
  const next = terminal.read();
  input.write("87");
  await vi.waitUntil(() => input.readableLength === 0);
  terminal.hide(false);
  input.write("\x1b[Ahello\r");
  expect(await next).toBe("hello");
  const last = terminal.read();
  input.write("\x04");
  expect(await last).toBeUndefined();
  const shown = String(output.read());
  expect(shown).toMatch(/not your turn.*not shown.*hello/s);
  expect(shown).not.toMatch(/4321|87/);
});

test("ringfence chat takes piped lines in turn, prints a model's words safely, and hangs up at their end", async () => {
  const model = await scripted((it) => (it.index === 0 ? { text: "\x1b[2JHi\nstate   done" } : teller(it)));
  const env = { ...model.settings, MODEL_PRICES, DATABASE_URL: await newPostgresUrl() };
  const { child, finished } = startCommand(["chat", "bank"], { env });
  child.stdin.end("123456\r\n4321\n\n$50 from checking\nyes\nyes");
  const { code, stdout, stderr } = await finished;
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toContain("agent   \\u001b[2JHi\n        state   done\n");
  expect(stdout).toContain("caller  keys (secret)\n");
  expect(stdout).toMatch(
    /effect {2}starts \d+:transfer:send.*I have sent \$50.*ended {3}caller_hung_up\ncost {4}\d+ answers.*\$0\.0/s,
  );
}, 60_000);

test("ringfence chat says what to set when there is no model", async () => {
  const { code, stderr } = await ringfence(["chat", "bank"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Set AGENT_MODEL")]);
}, 60_000);
