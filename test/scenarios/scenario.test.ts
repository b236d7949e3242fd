import { choice, DeclinedError, defineFlow, digits, effect, say } from "ringfence";
import { coverage, paths, scenario } from "ringfence/testing";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import bank from "../../machines/bank/flow.ts";
import clinic from "../../machines/clinic/flow.ts";
import refund from "../../machines/refund/flow.ts";
import reminder from "../../machines/reminder/flow.ts";
import verify from "../../machines/verify/flow.ts";

const DAY = 24 * 60 * 60_000;

const signedIn = (effects = {}, more = {}) =>
  scenario(bank, { effects: { signIn: "verified", checkEligibility: "eligible", ...effects }, ...more })
    .act("SUBMIT_ID", { id: "123456" })
    .act("SUBMIT_PIN", { pin: "4321" });

const atTerms = (effects) =>
  signedIn(effects).act("ORDER", { account: "checking", amount: "$40" }).agree("CONFIRM");

const awaitingApproval = () =>
  scenario(refund, { effects: { findOrder: "just50", openRequest: "opened" } })
    .press("2345")
    .press("94107#")
    .press("1");

describe("a scenario", () => {
  test("goes through a transfer, and shows what was said and started", () => {
    const call = atTerms().agree("ACCEPT_TERMS").settle();

    expect(call.state).toBe("signedIn.transferred");
    expect(call.said).toContain("I have sent $40.00. Your reference is 1 0 0 1.");
    expect(call.effects.map(({ name }) => name)).toEqual(["signIn", "checkEligibility", "transfer"]);
    expect(call.effects[2].input).toMatchObject({ account: "checking", amountCents: 4000, feeCents: 250 });
    expect(call.context.outcome).toBe("sent");
    expect(call.path.slice(-3)).toEqual(["signedIn.terms", "signedIn.transferring", "signedIn.transferred"]);
  });

  test("does the same by keypad", () => {
    const call = scenario(bank, { effects: { signIn: "verified", checkEligibility: "eligible" } });
    for (const keys of ["123456", "4321", "1", "40#", "1", "1"]) call.press(keys);

    expect(call.effects.at(-1)).toMatchObject({ name: "transfer", input: { amountCents: 4000 } });
  });

  test("keys its way through an action of several fields", () => {
    const flow = defineFlow({
      name: "order",
      context: { got: "" },
      actions: { ORDER: { params: { size: choice(["small", "large"]), count: digits(2) } } },
      machine: {
        initial: "asking",
        states: {
          asking: { on: { ORDER: { actions: assign({ got: ({ event }) => event.size + event.count }) } } },
        },
      },
    });

    expect(scenario(flow).press("2").press("12").context.got).toBe("large12");
  });

  test("gives a model that acts alone the refusal that a live one would get", () => {
    const call = atTerms();

    expect(call.attempt("ACCEPT_TERMS")).toMatchObject({ accepted: false, reason: "needs_consent" });
    expect(call.listen().attempt("ACCEPT_TERMS")).toMatchObject({ reason: "needs_consent" });
    expect(scenario(bank).attempt("CONFIRM")).toMatchObject({ reason: "not_allowed_here" });
    expect(call.state).toBe("signedIn.terms");
    expect(call.attempt("CANCEL")).toEqual({ accepted: true });
  });

  test("shows what the state offers the model", () => {
    const call = scenario(verify).listen();
    expect([call.actions, call.tools]).toEqual([["VERIFY"], []]);

    call.act("VERIFY", { id: "6789" });
    expect([call.actions, call.tools]).toEqual([["COMPLETE"], ["getAccounts", "getTransactions"]]);
  });

  test("plays a greeting before it answers", () => {
    expect(scenario(verify).act("VERIFY", { id: "6789" }).state).toBe("verified");
    expect(scenario(verify).press("6789").state).toBe("verified");
  });

  test("fails on a refused step, with the dialogue so far", () => {
    expect(() => scenario(bank).press("123456").act("CONFIRM")).toThrowErrorMatchingInlineSnapshot(`
      [ScenarioError: CONFIRM was refused in awaitingPin. CONFIRM is not allowed in this state. Allowed now: ORDER.

        Agent   Welcome to Maple Bank. Please say or key in your six-digit customer number.
        Caller  (keys) customer number: 123456  [SUBMIT_ID]
        Agent   Please key in your four-digit PIN.
        Model   [CONFIRM]
                (refused: not_allowed_here)]
    `);
  });

  test("places a call, and reaches a voicemail", () => {
    const call = scenario(reminder, { placed: { day: "Friday", time: "noon" } });

    expect(call.said[0]).toContain("with a reminder. Your appointment is on Friday at noon.");
    expect(call.voicemail().state).toBe("leavingMessage");
  });

  test("rings back after a call that was cut off", () => {
    const lastCall = { state: "signedIn.terms", context: { order: { account: "savings", amount: 500 } } };
    const call = signedIn({}, { lastCall });

    expect(call.state).toBe("signedIn.offeringResume");
    expect(call.said.join(" ")).toContain("you began a transfer of $5.00 from savings");
  });
});

describe("stubs", () => {
  test("get the effect's input, and can open its secret", () => {
    const signIn = ({ id, pin }, { open }) => ({
      locked: false,
      customer: open(pin) === "4321" ? { customerId: id, linkedEnding: "1", accounts: ["savings"] } : null,
    });

    expect(signedIn({ signIn }).context).toMatchObject({ customerId: "123456", accounts: ["savings"] });
    expect(scenario(bank, { effects: { signIn } }).press("123456").press("0000").context.wrongTries).toBe(1);
  });

  test("that throw take the error path, and a saga is undone first", () => {
    const decline = () => {
      throw new DeclinedError("The fee cannot be paid.");
    };
    const call = atTerms({ "transfer.chargeFee": decline }).agree("ACCEPT_TERMS").settle();

    expect(call.said).toContain("Nothing has been sent. The fee cannot be paid.");
    expect(call.dialogue).toMatch(/chargeFee is declined.*send\.undo ends.*hold\.undo ends/s);
  });

  test("leave any other effect open, to be ended by hand", () => {
    const call = scenario(bank).press("123456").press("4321");
    expect(call.state).toBe("signingIn");

    expect(call.fail("signIn").state).toBe("unavailable");
  });

  test("do not swallow an expect() that fails in them", () => {
    expect(() => signedIn({ signIn: ({ id }) => expect(id).toBe("1") })).toThrow(
      "expected '123456' to be '1'",
    );
  });

  test("that never let the flow rest are stopped", () => {
    const flow = defineFlow({
      name: "loop",
      effects: { poll: effect(() => 1) },
      machine: {
        initial: "polling",
        states: { polling: { invoke: { src: "poll", onDone: { target: "polling", reenter: true } } } },
      },
    });

    expect(() => scenario(flow).settle()).toThrow("Effects follow one another without end in polling.");
  });

  test("of a look-up for offers get its params, and dates follow the scenario's clock", () => {
    const effects = { findPatient: "found", "book-slot": ({ day }) => [{ day, time: "11:00" }] };
    const call = scenario(clinic, { now: "2031-05-05T18:00Z", effects })
      .act("PATIENT", { name: "Jane Doe", birthDate: "March 4, 1985" })
      .act("BOOK", { service: "check-up", day: "tomorrow" })
      .agree("AGREE_TO_PLAN");

    expect(call.effects.at(-1)).toMatchObject({
      name: "book",
      input: { slot: { day: "2031-05-06", time: "11:00" } },
    });
  });
});

describe("the clock", () => {
  test("fires timers in their order, and none early", () => {
    const call = awaitingApproval();

    expect(call.wait(44_999).state).toBe("awaitingApproval.onHold");
    expect(call.wait(1).state).toBe("awaitingApproval.afterCall");
    expect(call.hangUp().wait(3 * DAY - 45_001).state).toBe("awaitingApproval.afterCall");
    expect(call.wait(1).state).toBe("expiring");
  });

  test("starts a timer from when the last one fired, and not from the end of the wait", () => {
    const flow = defineFlow({
      name: "ticks",
      context: { ticks: 0 },
      machine: {
        initial: "ticking",
        states: {
          ticking: {
            after: {
              1000: {
                target: "ticking",
                reenter: true,
                actions: assign({ ticks: ({ context }) => context.ticks + 1 }),
              },
            },
          },
        },
      },
    });

    expect(scenario(flow).wait(3_500).wait(500).context.ticks).toBe(4);
    expect(() => scenario(flow).wait(DAY)).toThrow("More than 1000 timers");
  });

  test("lets an operator decide after the caller has gone", () => {
    const call = awaitingApproval().hangUp().wait(DAY).approve({ operator: "night-desk" });

    expect(call.effects.at(-1)).toMatchObject({ name: "payOut", input: { approvedBy: "night-desk" } });
    expect(call.fail("payOut").status).toBe("parked");
    expect(awaitingApproval().deny({ note: "No" }).context.denial.note).toBe("No");
  });
});

test.each([
  [() => scenario({}), "scenario() takes a flow"],
  [
    () => scenario(bank, { effects: { signin: "verified" } }),
    /"signin" is not an effect.*transfer\.send\.undo/,
  ],
  [() => signedIn({ signIn: "right" }), '"right" is not an outcome of signIn. There are: verified,'],
  [() => signedIn({ signIn: async () => null }), "The stub of signIn is async."],
  [() => scenario(bank).finish("signIn"), 'No effect "signIn" is running. There are: none.'],
  [() => awaitingApproval().timeOut("hold"), "There are: awaitingApproval.onHold, awaitingApproval."],
  [() => scenario(bank).wait("1s"), "wait() takes milliseconds"],
  [() => scenario(bank, { now: "soon" }), "now: soon is not a date."],
  [() => scenario(reminder, { placed: { day: "Friday" } }), /placed: .*time/],
  [() => scenario(reminder).press("7"), "The keys 7 mean nothing in asking."],
  [() => scenario(bank).approve(), "That was refused in awaitingId."],
])("a mistake in a scenario is named: %#", (run, message) => {
  expect(run).toThrow(message);
});

describe("paths and coverage", () => {
  const door = () =>
    defineFlow({
      name: "door",
      actions: { KNOCK: { params: { code: digits(3) } }, LEAVE: {} },
      machine: {
        initial: "outside",
        states: {
          outside: {
            meta: { prompt: "The code?" },
            on: {
              KNOCK: [
                { guard: ({ event }) => event.code === "417", target: "inside" },
                { actions: say("No.") },
              ],
            },
          },
          inside: { on: { LEAVE: "gone" } },
          gone: { type: "final" },
        },
      },
    });

  test("the report names what the scenarios so far have missed", () => {
    const flow = door();
    scenario(flow).press("417");

    expect(coverage(flow).report).toMatchInlineSnapshot(`
      "door: 2 of 3 states, 1 of 3 transitions
        not entered: gone
        not taken:   outside: KNOCK [else]
        not taken:   inside: LEAVE → gone"
    `);
  });

  test("a path that another includes is left out, and each can be copied as a scenario", () => {
    expect(paths(door()).map(({ name, source }) => `${name}\n${source}`)).toMatchInlineSnapshot(`
      [
        "outside: KNOCK [else]
      scenario(flow)
        .act("KNOCK", { code: "123" })",
        "inside: LEAVE → gone
      scenario(flow)
        .act("KNOCK", { code: "417" })
        .act("LEAVE")",
      ]
    `);
  });

  test.each([bank, refund, reminder, clinic])(
    "the source of each path of $name makes that very call",
    (flow) => {
      for (const { source, run } of paths(flow)) {
        const copied = new Function("scenario", "flow", `return ${source}`)(scenario, flow);
        expect(copied.dialogue).toBe(run().dialogue);
        expect(copied.context).toEqual(run().context);
      }
    },
  );
});
