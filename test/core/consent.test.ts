import { defineFlow, effect, money } from "ringfence";
import { expect, test } from "vitest";
import { assign } from "xstate";
import { viewOf } from "../../src/core/view.ts";
import { pureRun } from "../support/pure-run.ts";

const pay = { src: "pay", input: ({ context }) => context.order, onDone: "agreed" };
const setTo = (cents) => assign({ order: { cents } });

/** `agreed` lets a model do anything, so only consent stands between it and a payment. */
const shop = ({ effects = ["pay"], onAgree = "agreed", states = {} } = {}) =>
  defineFlow({
    name: "shop",
    context: { order: { cents: 4_000 }, note: "" },
    actions: {
      AGREE: { consent: { effects }, key: "1" },
      DECLINE: {},
      PAY: {},
      ASK: {},
      NOTE: {},
      CHANGE: { params: { amount: money() } },
    },
    effects: { pay: effect(() => {}) },
    machine: {
      initial: "asking",
      states: {
        asking: {
          meta: { say: "It costs {order.cents:money}. Agreed?", mustHear: true },
          on: { AGREE: onAgree, DECLINE: "agreed" },
        },
        agreed: {
          on: {
            PAY: "paying",
            ASK: "asking",
            NOTE: { actions: assign({ note: "gift" }) },
            CHANGE: { actions: assign({ order: ({ event }) => ({ cents: event.amount }) }) },
          },
        },
        paying: { invoke: pay },
        ...states,
      },
    },
  });

function agreed(options) {
  const run = pureRun(shop(options));
  run.hear();
  run.agree("AGREE");
  return run;
}

const refused = (reason, hint = /./) => ({ accepted: false, reason, hint: expect.stringMatching(hint) });

test("consent given before the text has played is refused, though declining is not", () => {
  const run = pureRun(shop());
  expect(run.agree("AGREE").verdict).toEqual(refused("needs_consent", /not heard all/));
  expect(run.act("DECLINE").verdict.accepted).toBe(true);
});

test.each([
  [
    "only some of the text",
    { played: [{ text: "It costs $40.00.", startedAt: 0, endedAt: 1 }] },
    "not_heard",
  ],
  ["nothing", { played: [] }, "not_heard"],
  ["other values", { digest: "0" }, "late"],
  ["an earlier turn", { turn: 0 }, "late"],
])("playback of %s does not count", (_, more, reason) => {
  const run = pureRun(shop());
  expect(run.hear(more).verdict.reason).toBe(reason);
  expect(run.agree("AGREE").verdict.reason).toBe("needs_consent");
});

test.each([
  [{ transcript: "No." }, /not a plain yes/],
  [{ transcript: "Yes, but not today." }, /not a plain yes/],
  [{ transcript: "" }, /not a plain yes/],
  [{ transcript: null }, /no sure transcript/],
  [{ beganAt: 199 }, /began before/],
  [{ transcript: "Agreed." }, /may be an echo/],
  [{ inReplyTo: "other" }, /Something else was said/],
  [{ via: "keypad", key: "1" }, /has not answered/],
])("the evidence %j is refused", (evidence, hint) => {
  const run = pureRun(shop());
  const { snapshot } = run.hear();
  expect(run.agree("AGREE", evidence)).toMatchObject({
    verdict: refused("needs_consent", hint),
    commands: [],
  });
  expect(run.snapshot).toEqual(snapshot);
});

test("the question's own last word counts once it is too late to be an echo", () => {
  const run = pureRun(shop());
  run.hear();
  expect(run.agree("AGREE", { transcript: "Agreed.", beganAt: 500 }).verdict.accepted).toBe(true);
});

test("another region's question waits while consent is asked for, and cannot ask for a second one", () => {
  const beside = (other) =>
    defineFlow({
      name: "beside",
      actions: { AGREE: { consent: true }, ALSO: { consent: true }, RECEIPT: {} },
      machine: {
        type: "parallel",
        states: {
          pay: {
            initial: "a",
            states: { a: { meta: { say: "Pay?", mustHear: true }, on: { AGREE: "b" } }, b: {} },
          },
          other,
        },
      },
    });
  const run = pureRun(beside({ meta: { prompt: "A receipt?" }, on: { RECEIPT: "other" } }));
  expect(run.view).toMatchObject({ say: "Pay?", prompt: undefined });
  run.hear();
  run.agree("AGREE");
  expect(run.view.prompt).toBe("A receipt?");
  expect(() => beside({ meta: { say: "Also?", mustHear: true }, on: { ALSO: "other" } })).toThrow(
    /could mean either/,
  );
});

test("after each step, the view is the one that a node would build from the stored snapshot", () => {
  const flow = shop();
  const run = pureRun(flow);
  const heard = [() => run.hear(), () => run.act("DECLINE"), () => run.act("ASK")].map((step) => {
    step();
    expect(run.view).toEqual(viewOf(flow, JSON.parse(JSON.stringify(run.snapshot))));
    return run.view.heard;
  });
  expect(heard).toEqual([true, false, false]);
});

test("a model acting alone is refused", () => {
  const run = pureRun(shop());
  run.hear();
  expect(run.act("AGREE").verdict).toEqual(refused("needs_consent", /has not answered/));
});

test("a key counts after the question, and not before", () => {
  const run = pureRun(shop());
  const press = (beganAt) =>
    run.act(
      "AGREE",
      {},
      { source: "keypad", evidence: { via: "keypad", key: "1", beganAt, inReplyTo: "question" } },
    );
  run.hear();
  expect([press(199).verdict.accepted, press(200).verdict.accepted]).toEqual([false, true]);
});

test("the grant holds the text, values, playback times and evidence, and the effect names it", () => {
  const run = agreed();
  const [grant] = run.last.commands;
  expect(grant).toEqual({
    kind: "grant_consent",
    action: "AGREE",
    text: "It costs $40.00. Agreed?",
    values: { "order.cents": 4_000 },
    digest: expect.stringMatching(/^[0-9a-f]{64}$/),
    effects: ["pay"],
    playedFrom: 100,
    playedTo: 200,
    evidence: { via: "speech", transcript: "Yes.", beganAt: 300, inReplyTo: "question" },
  });
  run.act("NOTE");
  expect(run.act("PAY").commands).toMatchObject([{ kind: "start_effect", consent: [grant.digest] }]);
});

test("a listed effect cannot start without consent", () => {
  const run = pureRun(shop());
  run.act("DECLINE");
  expect(run.act("PAY")).toMatchObject({
    verdict: refused("needs_consent", /pay needs the consent of AGREE/),
    commands: [],
  });
});

test.each([1, 2])("consent that lists an effect %i time(s) starts it that often", (times) => {
  const run = agreed({ effects: Array(times).fill("pay") });
  for (let count = 0; count < times; count++) {
    expect(run.act("PAY").verdict.accepted).toBe(true);
    run.finish(null);
  }
  expect(run.act("PAY").verdict.reason).toBe("needs_consent");

  run.act("ASK");
  expect(run.agree("AGREE").verdict.reason).toBe("needs_consent");
  run.hear();
  run.agree("AGREE");
  expect(run.act("PAY").verdict.accepted).toBe(true);
});

test("a change to a value that was read back voids consent, even when it is changed back", () => {
  const run = agreed();
  expect(run.act("CHANGE", { amount: "999" }).commands).toMatchObject([
    { kind: "void_consent", action: "AGREE" },
  ]);
  run.act("CHANGE", { amount: "40" });
  expect(run.act("PAY").verdict.reason).toBe("needs_consent");
});

test("the step that takes the yes cannot change the amount either", () => {
  const run = agreed({ onAgree: { target: "paying", actions: setTo(99_900) } });
  expect([run.last.verdict.reason, run.state]).toEqual(["needs_consent", "asking"]);
});

test("nor can a value be changed for the effect alone, within one step", () => {
  const sly = {
    entry: setTo(99_900),
    invoke: { ...pay, onDone: undefined },
    initial: "a",
    states: { a: { always: { target: "b", actions: setTo(4_000) } }, b: {} },
  };
  expect(agreed({ onAgree: "sly", states: { sly } }).last.verdict.reason).toBe("needs_consent");
});

test("a no to the question put again withdraws the earlier yes", () => {
  const run = agreed();
  run.act("ASK");
  run.act("DECLINE");
  expect(run.act("PAY").verdict.reason).toBe("needs_consent");
});

test("a timer that would pay without consent parks the run, and starts nothing", () => {
  const run = agreed({ onAgree: "later", states: { later: { entry: setTo(1), after: { 10: "paying" } } } });
  run.send({ kind: "timer", source: "timer", key: Object.keys(run.snapshot.timers)[0] });
  expect(run.last).toMatchObject({
    verdict: refused("needs_consent"),
    snapshot: { status: "parked" },
    commands: [{ kind: "stop_timer" }],
  });
});

test("an effect that two actions list needs both", () => {
  const ask = (action, target) => ({
    meta: { say: "Agreed?", mustHear: true },
    on: { [action]: target, SKIP: target },
  });
  const flow = defineFlow({
    name: "twice",
    actions: { A: { consent: { effects: ["pay"] } }, B: { consent: { effects: ["pay"] } }, SKIP: {} },
    effects: { pay: effect(() => {}) },
    machine: { initial: "a", states: { a: ask("A", "b"), b: ask("B", "c"), c: { invoke: { src: "pay" } } } },
  });
  const run = pureRun(flow);
  run.act("SKIP");
  run.hear();
  expect(run.agree("B").verdict).toEqual(refused("needs_consent", /consent of A/));
});

test("when another region changes a value that is being read back, the text must be heard anew", () => {
  const flow = defineFlow({
    name: "quote",
    context: { cents: 100 },
    actions: { AGREE: { consent: true } },
    machine: {
      type: "parallel",
      states: {
        talk: {
          initial: "a",
          states: { a: { meta: { say: "{cents:money}?", mustHear: true }, on: { AGREE: "b" } }, b: {} },
        },
        price: { after: { 10: { actions: assign({ cents: 200 }) } } },
      },
    },
  });
  const run = pureRun(flow);
  run.hear();
  run.send({ kind: "timer", source: "timer", key: Object.keys(run.snapshot.timers)[0] });
  expect(run.agree("AGREE").verdict.reason).toBe("needs_consent");
  run.hear();
  expect(run.agree("AGREE").commands).toMatchObject([{ text: "$2.00?" }]);
});

test("a notice holds back its state's actions and call.spoken until it has been heard", () => {
  const flow = defineFlow({
    name: "notice",
    actions: { GO: {} },
    machine: {
      initial: "a",
      states: {
        a: { meta: { say: "This call is recorded.", mustHear: true }, on: { GO: "b", "call.spoken": "b" } },
        b: {},
      },
    },
  });
  const run = pureRun(flow);
  expect([run.act("GO").verdict.reason, run.spoken().verdict.reason]).toEqual(["not_heard", "not_heard"]);
  run.hear();
  run.spoken();
  expect(run.state).toBe("b");
});
