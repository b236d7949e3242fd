import { describe, expect, test } from "vitest";
import { lostSteps } from "../../scripts/chaos-run/checks/acknowledged.ts";
import { leftovers, lostCalls } from "../../scripts/chaos-run/checks/leftovers.ts";
import { wrongBalances, wrongTransfers } from "../../scripts/chaos-run/checks/money.ts";
import { shortfalls } from "../../scripts/chaos-run/checks/shortfalls.ts";
import { figuresOf, spread } from "../../scripts/chaos-run/figures.ts";
import { booking, soundFacts } from "./sound-facts.ts";

const set = (find, change) => (facts) => Object.assign(find(facts), change);
const add =
  (list, ...items) =>
  (facts) =>
    facts[list].push(...items);
const transfer = (accountId) => ({ id: 1003, accountId, amountCents: 104_005, recalled: false });

/** For each check: a way to spoil the facts, and what the check must then say. */
const SPOILED = {
  lostSteps: [
    lostSteps,
    ["an action that is in no journal", add("acknowledged", "ghost"), /ghost succeeded/],
    [
      "an action journalled as refused",
      set((it) => it.runs[0].journal[0].verdict, { accepted: false }),
      /confirm-sent/,
    ],
    ["a question whose state was not stored", (it) => it.calls[0].heard.push("How much?"), /never reaches/],
    [
      "a step that had to be taken again",
      (it) => it.calls[0].heard.unshift("Ask, or say goodbye."),
      /sent back/,
    ],
    ["a receipt with no transfer", (it) => it.transfers.shift(), /no such transfer/],
    [
      "a receipt for a recalled transfer",
      set((it) => it.transfers[0], { recalled: true }),
      /no such transfer/,
    ],
    ["a receipt for another amount", set((it) => it.transfers[0], { amountCents: 1 }), /no such transfer/],
  ],
  wrongTransfers: [
    wrongTransfers,
    ["a doubled transfer", add("transfers", transfer("sent-checking")), /has 2 transfers/],
    ["a transfer that was declined", add("transfers", transfer("declined-checking")), /no consent/],
    ["a transfer with no read-back", (it) => it.runs[0].journal.shift(), /no consent/],
    ["consent that was never given", set((it) => it.calls[0], { accepted: false }), /never gave/],
    [
      "a transfer from the other account",
      set((it) => it.transfers[0], { accountId: "sent-savings" }),
      /not the one/,
    ],
    ["a transfer of nobody's", add("transfers", transfer("123456-1")), /no caller/],
    ["consent that came to nothing", (it) => it.transfers.shift(), /none stands/],
    ["a transfer with no fee", set((it) => it.transfers[1], { recalled: false }), /charged 0 fees/],
    [
      "a second fee",
      add("ledger", ...booking("sent-checking", "fees", 250, "transfer fee")),
      /charged 2 fees/,
    ],
    [
      "a transfer that was denied",
      (it) => it.calls[0].heard.push("Nothing has been sent."),
      /nothing was sent/,
    ],
    ["a hold", set((it) => it.holds[0], { cents: 5 }), /still held/],
  ],
  wrongBalances: [
    wrongBalances,
    ["half an entry", add("ledger", { accountId: "deposits", cents: 1 }), /sums to 1/],
    [
      "a balanced entry that no call implies",
      add("ledger", ...booking("sent-savings", "deposits", 1)),
      /sent-savings/,
    ],
    ["a recall that gave nothing back", (it) => it.ledger.splice(-2), /undone-checking/],
  ],
  leftovers: [
    leftovers,
    ["an active run", set((it) => it.runs[0], { status: "active" }), /is active/],
    ["a parked run", set((it) => it.runs[0], { status: "parked" }), /is parked/],
    ["a dead line", set((it) => it.calls[0], { outcome: "left up" }), /left up/],
    [
      "a refused webhook with the database up",
      add("violations", { at: 1_500, text: "Got HTTP 503." }),
      /503/,
    ],
    ["another violation in the outage", add("violations", { at: 21_000, text: "Bad frame." }), /Bad frame/],
    [
      "two requests at once",
      add("violations", { at: 1_500, text: "conversation_already_has_active_response" }),
      /active_response/,
    ],
    ["a node that crashed", add("badExits", "node-0 ended"), /node-0/],
  ],
  lostCalls: [
    lostCalls,
    ["a call that a kill ended", set((it) => it.calls[0], { outcome: "cut off" }), /cut off/],
    ["a call that nobody answered", set((it) => it.calls[0], { outcome: "unanswered" }), /unanswered/],
  ],
  shortfalls: [
    shortfalls,
    ["too few calls", set((it) => it.calls[2], { callId: undefined }), /2 answered calls/],
    ["a kill that missed", (it) => it.faults.shift(), /after effect/],
    ["no restart", (it) => it.faults.pop(), /database restart/],
    ["no acknowledgement to check", set((it) => it, { acknowledged: [] }), /acknowledged/],
    ["no receipt to check", set((it) => it.calls[0], { heard: [] }), /told of/],
  ],
};

describe.each(Object.entries(SPOILED))("%s", (_name, [check, ...ways]) => {
  test("finds nothing in a sound run", () => expect(check(soundFacts())).toEqual([]));

  test.each(ways)("finds %s", (_what, spoil, problem) => {
    const facts = soundFacts();
    spoil(facts);
    expect(check(facts).join("\n")).toMatch(problem);
  });
});

test("the database's outage may end a call and undo its transfer, but not leave it half done", () => {
  const facts = soundFacts();
  Object.assign(facts.calls[1], { outcome: "cut off", endedAt: 21_000 });
  facts.plan.customers[1].feeFails = false;
  facts.violations.push({ at: 21_000, text: "Got HTTP 503." });
  expect([lostCalls, leftovers, wrongTransfers, wrongBalances].flatMap((check) => check(facts))).toEqual([]);

  facts.transfers[1].recalled = false;
  expect(wrongTransfers(facts).join()).toMatch(/charged 0 fees/);
});

test("the time to resume runs from the kill to the first audio, for the calls that were on that node", () => {
  const facts = soundFacts();
  facts.streams = [
    { callId: "call-sent", node: 0, openedAt: 0, firstAudioAt: 50, closedAt: 1_010 },
    { callId: "call-undone", node: 1, openedAt: 0, firstAudioAt: 50, closedAt: 9_000 },
    { callId: "call-declined", node: 0, openedAt: 0, firstAudioAt: 50, closedAt: 1_010 },
    { callId: "call-sent", node: 1, openedAt: 1_100, closedAt: 1_200 },
    { callId: "call-sent", node: 1, openedAt: 1_300, firstAudioAt: 1_400 },
  ];
  const { resume, calls } = figuresOf(facts);
  expect(resume).toMatchObject({ twilio: { count: 1, maxMs: 400 }, telnyx: null });
  expect(calls).toMatchObject({ "streams killed": 2, "streams resumed": 1 });
  expect(spread(Array.from({ length: 40 }, (_, index) => 40 - index))).toEqual({
    count: 40,
    medianMs: 20,
    p95Ms: 38,
    maxMs: 40,
  });
});
