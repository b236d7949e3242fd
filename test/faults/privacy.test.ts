import { defineFlow, digits, effect, lookup, text } from "ringfence";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { assign } from "xstate";
import { collector } from "../monitoring/collector.ts";
import { scrape } from "../monitoring/scrape.ts";
import { act, CARRIERS, eventually, rig } from "../support/rig.ts";

// Longer than any run of digits in an id or a time, so that neither can match by chance.
const KEYED = "86753091864275";
const FROM = "+12025550143";
const GIVEN = new RegExp(`marmalade|${KEYED}|${FROM.slice(2)}`, "i");
const MARKERS = new RegExp(`${GIVEN.source}|quince`, "i");

const quoting = (value) => {
  throw new Error(`Could not use ${JSON.stringify(value)} from ${FROM}, of Quince Street.`);
};

/** Every piece of its code throws an error that quotes what the caller gave, and a record that the run never saw. */
const careless = defineFlow({
  name: "careless",
  context: { name: "", account: "" },
  actions: {
    NAME: { params: { name: text() } },
    NOTE: { params: { note: text() } },
    ACCOUNT: { params: { account: digits(14) } },
  },
  effects: { save: effect(quoting) },
  tools: {
    find: lookup({ description: "Finds", params: { word: text() }, run: (_, it) => quoting(it.params) }),
  },
  machine: {
    initial: "naming",
    states: {
      naming: {
        meta: { tools: ["find"] },
        on: {
          NOTE: { actions: assign(({ event }) => quoting(event.note)) },
          NAME: { target: "keying", actions: assign({ name: ({ event }) => event.name }) },
        },
      },
      keying: {
        meta: { say: "Your account, {name}?", reveal: ["name"] },
        on: { ACCOUNT: { target: "saving", actions: assign({ account: ({ event }) => event.account }) } },
      },
      saving: { invoke: { src: "save", input: ({ context }) => context, onError: "done" } },
      done: { type: "final", meta: { say: "Goodbye, {name}." } },
    },
  },
});

describe.each([
  ...CARRIERS.map((carrier) => [carrier, {}, MARKERS]),
  ["twilio", { LOG_FLOW_ERRORS: "on" }, GIVEN],
])("on %s with %j", (carrier, environment, unloggable) => {
  test("nothing that is said, passed or keyed reaches a log, metric or trace, even when everything fails", async () => {
    const writes = [process.stdout, process.stderr].map((stream) => vi.spyOn(stream, "write"));
    const prints = ["log", "info", "warn", "error", "debug"].map((level) => vi.spyOn(console, level));
    onTestFinished(() => vi.restoreAllMocks());
    const otlp = await collector();
    const it = await rig(careless, carrier, { ...environment, ...otlp.settings });
    const before = it.logged.length;
    const call = await it.answered({ from: FROM });
    await call.turn(
      "I said marmalade",
      [{ call: "find", args: { word: "marmalade sought" } }, act("NOTE", { note: "marmalade noted" })],
      [act("MARMALADE"), { call: "marmalade", args: "{marmalade" }],
      [{ say: "You said marmalade." }],
    );
    it.openai.faults.speech = 500;
    await call.turn("Ms Marmalade", [act("NAME", { name: "Ms Marmalade" })]);
    call.phone.sendRaw(`{"event":"dtmf","dtmf":{"digit":"${KEYED}"}}`);
    call.phone.sendRaw("marmalade");
    const refusal = { fail: "invalid_value", message: "Invalid value: 'marmalade'." };
    await call.turn("marmalade again", [refusal]);
    it.openai.sessions[0].drop();
    await eventually(() => call.events("voice").length === 2);
    await call.quiet();
    await call.keyIn(`${KEYED}#`);
    await call.over();

    const journal = await call.journal();
    expect(JSON.stringify(journal)).toMatch(new RegExp(`${FROM.slice(1)}.*Marmalade.*${KEYED}.*Quince`));
    const log = it.logged.join("");
    for (const failure of [
      "A tool call failed",
      "A step failed",
      "An effect threw",
      "A frame was refused",
      "The speaker failed",
    ]) {
      expect(log).toContain(failure);
    }
    expect(log).toContain("invalid_value");
    expect(it.logged.filter((line) => unloggable.test(line))).toEqual([]);
    const lines = it.logged.slice(before).map((line) => JSON.parse(line));
    const [{ runId }] = call.events("started");
    const isOfTurn = (line) => line.runId === runId && ![undefined, runId].includes(line.correlationId);
    expect(lines.filter((line) => !isOfTurn(line) || line.callId !== call.phone.id)).toEqual([]);
    for (const { seq, input } of journal)
      expect(lines.find((line) => line.seq === seq).correlationId).toBe(input.correlationId);
    expect(String([...writes, ...prints].flatMap(({ mock }) => mock.calls))).not.toMatch(MARKERS);
    expect(it.openai.sessions.map((session) => session.received[0].session.tracing)).toEqual([null, null]);
    expect((await scrape(it.server)).text).not.toMatch(MARKERS);
    await it.server.close();
    expect(otlp.spans().filter(({ name }) => name === "step")).toHaveLength(journal.length);
    expect(otlp.requests.map(({ body }) => body.toString("latin1")).join()).not.toMatch(MARKERS);
  });
});
