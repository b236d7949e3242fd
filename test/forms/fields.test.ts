import {
  choice,
  digits,
  email,
  form,
  integer,
  money,
  optional,
  personName,
  phone,
  say,
  time,
} from "ringfence";
import { describe, expect, test, vi } from "vitest";
import { assign } from "xstate";
import { city, flight, formFlow, talk } from "./counter.ts";

const fields = { city, guests: integer({ min: 1, max: 8 }), budget: money() };
const PERSON = { targets: { person: "+15555550100" } };

describe("gathering", () => {
  test("any subset is taken in any order, and only the first missing field is asked for", () => {
    const run = talk(formFlow({ fields, ask: { guests: "How many are going to {city}?" } }));
    expect(run.view.prompt).toBe("Which city: paris, rome or oslo?");
    run.act("ORDER", { budget: "$40" });
    expect(run.state).toBe("asking.city");
    run.act("ORDER", { city: "Rome", guests: null, budget: "" });
    expect(run.view.prompt).toBe("How many are going to rome?");
    expect(run.act("ORDER", { guests: 2 }).entered).toEqual(["ready"]);
    expect(run.snapshot.context.order).toEqual({ city: "Rome", guests: 2, budget: 4000 });
  });

  test("of a valid, an invalid and an ambiguous value, one is kept and two get their own questions", () => {
    const run = talk(formFlow({ fields: { ...fields, at: time() } }));
    expect(run.act("ORDER", { city: "Rome", guests: 30, budget: "$5", at: "7" }).verdict.accepted).toBe(true);
    expect(run.view.prompt).toMatch(/^The guests must .* Could you tell me the guests\?$/);
    run.act("ORDER", { guests: 3 });
    expect(run.state).toBe("asking.at");
    expect(run.view.prompt).toMatch(/morning|AM/);
    expect(run.snapshot.context.order).toEqual({ city: "Rome", guests: 3, budget: 500 });
  });

  test.each([[{ guests: 30 }], [{ type: "X" }], [{ values: { guests: 30 } }], ["Rome"]])(
    "%j has nothing usable, and is refused",
    (params) => {
      const run = talk(formFlow({ fields }));
      const before = run.snapshot;
      expect(run.act("ORDER", params).verdict.reason).toBe("invalid_params");
      expect(run.snapshot).toEqual(before);
    },
  );

  test("parts are gathered, and none is taken for the value", () => {
    const run = talk(formFlow({ fields: { number: phone() } }));
    for (const number of ["415", "555"]) {
      expect(run.act("ORDER", { number }).verdict.accepted).toBe(true);
      expect([run.view.prompt, run.view.guidance.problem]).toEqual(["Please go on.", undefined]);
      expect(run.snapshot.context.order).toEqual({});
    }
    run.act("ORDER", { number: "2671" });
    expect(run.snapshot.context.order).toEqual({ number: "+14155552671" });
  });

  test("a form can start with values, and null is not one", () => {
    const run = talk(formFlow({ fields }, { context: { order: { city: "Oslo", guests: null } } }));
    expect(run.state).toBe("asking.guests");
  });

  test("starting over empties the form", () => {
    const run = talk(formFlow({ fields }));
    run.act("ORDER", { city: "Rome" });
    run.act("call.start_over");
    expect([run.state, run.snapshot.context.order]).toEqual(["asking.city", {}]);
  });

  test("filled() names the field that is missing", () => {
    expect(() => form({ fields }).filled({ city: "Rome" })).toThrow("The form has no guests yet.");
  });
});

describe("held values", () => {
  const holding = (definition, machine = {}) =>
    formFlow(definition, {
      actions: { VERIFY: {} },
      machine: { initial: "door", ...machine },
      states: { door: { meta: { prompt: "Who is it?", hold: ["order"] }, on: { VERIFY: "asking" } } },
    });

  test("nothing is looked up, checked or matched before the form's own state", () => {
    const [check, among] = [vi.fn(() => false), vi.fn(() => ["Ana Ruiz"])];
    const run = talk(
      holding({
        fields: { name: personName(), city, flight },
        check: { city: check },
        among: { name: among },
      }),
    );
    run.act("ORDER", { name: "Ana Ruiz", city: "Paris" });
    expect([run.state, run.open(), check.mock.calls, among.mock.calls]).toEqual(["door", [], [], []]);
    run.act("VERIFY");
    expect(run.state).toBe("asking.findingFlight");
    expect(check).toHaveBeenCalled();
  });

  test("the sentence that gave them may also answer the open question", () => {
    const run = talk(holding({ fields }));
    const { turn } = run.snapshot;
    run.act("ORDER", { city: "Rome" });
    expect(run.act("VERIFY", {}, { turn }).verdict).toEqual({ accepted: true });
  });

  test("they do not cost the caller a fresh start", () => {
    const run = talk(holding({ fields }));
    run.act("ORDER", { city: "Rome" });
    expect(run.act("call.start_over").verdict).toEqual({ accepted: true });
    expect(run.snapshot.context.order).toEqual({});
  });

  test.each([
    ["the whole machine", { machine: { meta: { hold: ["order"] } } }],
    ["the form's own state", { asking: { meta: { hold: ["order"] } } }],
  ])("a hold on %s does not keep the form from asking", (_, more) => {
    const run = talk(formFlow({ fields }, more));
    expect(run.view.actions[0].form.inHand).toBe(true);
    run.act("ORDER", { city: "Rome" });
    expect(run.state).toBe("asking.guests");
  });
});

describe("corrections", () => {
  const dependent = { fields, dependsOn: { guests: ["city"], budget: ["guests"] } };
  const all = { city: "Rome", guests: 2, budget: "$40" };

  test.each([
    [{ city: "Oslo" }, { city: "Oslo" }],
    [
      { city: "Oslo", guests: 2 },
      { city: "Oslo", guests: 2 },
    ],
    [{ city: "Rome" }, { ...all, budget: 4000 }],
  ])("%j leaves %j", (correction, left) => {
    const run = talk(formFlow(dependent));
    run.act("ORDER", all);
    run.act("ORDER", correction);
    expect(run.snapshot.context.order).toEqual(left);
  });

  test("a first answer clears nothing that came before it", () => {
    const run = talk(formFlow(dependent));
    run.act("ORDER", { guests: 2 });
    run.act("ORDER", { city: "Rome" });
    expect(run.state).toBe("asking.budget");
  });

  test("one voids the consent to the old value", () => {
    const run = talk(
      formFlow(
        { fields },
        {
          actions: { AGREE: { consent: { effects: ["pay"] } } },
          effects: { pay: { run() {}, timeoutMs: 1 } },
          states: {
            ready: { meta: { say: "Pay {order.budget}?", mustHear: true }, on: { AGREE: "agreed" } },
            agreed: { meta: { prompt: "And?" }, on: { ORDER: "asking" } },
          },
        },
      ),
    );
    run.act("ORDER", all);
    run.yes("AGREE");
    run.act("ORDER", { budget: "$50" });
    expect([run.voided(), run.snapshot.consents]).toEqual([1, []]);
    expect([run.view.say, run.view.heard]).toEqual(["Pay $50.00?", false]);
  });
});

describe("confirm", () => {
  const reject = (run, params) => {
    run.act("ORDER", params);
    const readBack = run.view.prompt;
    run.act("ANSWER_NO");
    return readBack;
  };
  const mail = { mail: "jo@example.com" };
  const rejectedTwice = (value, more) => {
    const run = talk(formFlow({ fields: { mail: value }, ask: { mail: "Mail?" }, confirm: ["mail"] }, more));
    reject(run, mail);
    reject(run, mail);
    return run;
  };

  test("a value is read back, then spelt after one rejection, and a yes ends it", () => {
    const run = talk(formFlow({ fields: { mail: email() }, confirm: ["mail"] }));
    const first = reject(run, mail);
    expect(run.view.prompt).toBe("Sorry about that. Please spell the mail, letter by letter.");
    run.act("ORDER", mail);
    expect(run.view.prompt.length).toBeGreaterThan(first.length);
    expect(run.act("ANSWER_YES", {}, { turn: run.snapshot.turn - 1 }).verdict.reason).toBe("stale");
    run.act("ANSWER_YES");
    expect(run.state).toBe("ready");
  });

  test("the second rejection leads to the keypad, and only the third to the end", () => {
    const run = talk(formFlow({ fields: { id: digits(4) }, confirm: ["id"] }));
    reject(run, { id: "1234" });
    reject(run, { id: "1235" });
    expect(run.view.prompt).toMatch(/^Let us try the keypad\./);
    reject(run, { id: "1236" });
    expect(run.state).toBe("asking.stuck");
  });

  test("other values in place of a no do not go round for ever", () => {
    const run = talk(formFlow({ fields: { mail: email() }, confirm: ["mail"] }));
    for (const name of ["al", "bo", "cy", "di", "ed"]) run.act("ORDER", { mail: `${name}@example.com` });
    expect(run.state).toBe("asking.stuck");
  });

  test("with no keypad, an optional field is left out", () => {
    const run = rejectedTwice(optional(email()));
    expect([run.state, run.said()]).toEqual(["ready", ["Let us go on without the mail."]]);
    expect(run.snapshot.context.order).toEqual({});
  });

  test("a required one goes to the flow's form.stuck, or else a person, or else an apology", () => {
    expect(rejectedTwice(email(), { ...PERSON, machine: { on: { "form.stuck": ".ready" } } }).state).toBe(
      "ready",
    );
    expect(rejectedTwice(email(), PERSON).snapshot.parting).toMatchObject({
      kind: "transfer",
      target: "person",
    });
    const { snapshot, view } = rejectedTwice(email());
    expect(snapshot.parting.kind).toBe("hang_up");
    expect(view.say).toMatch(/cannot finish this by phone/);
  });

  test.each([
    ["its guard refuses", { guard: () => false, target: "ready" }],
    ["it leads nowhere", { actions: say("Oh dear.") }],
  ])("the caller is not stranded by a form.stuck when %s", (_, transition) => {
    const run = rejectedTwice(email(), { ...PERSON, asking: { on: { "form.stuck": transition } } });
    expect(run.snapshot.parting.kind).toBe("transfer");
  });
});

describe("among", () => {
  const payees = ["Ana Ruiz", "Jon Reed", "John Reed"];
  const naming = (name) => {
    const among = { name: (context) => context.payees };
    const run = talk(formFlow({ fields: { name: personName() }, among }, { context: { payees } }));
    run.act("ORDER", { name });
    return run;
  };

  test("an exact name is taken, and a near one read back", () => {
    expect(naming("ana ruiz").state).toBe("ready");
    const run = naming("Anna Ruis");
    expect(run.view.prompt).toBe("I have Ana Ruiz. Is that right?");
    run.act("ANSWER_YES");
    expect(run.snapshot.context.order).toEqual({ name: "Ana Ruiz" });
  });

  test("several get a question, and none is said to be none", () => {
    expect(naming("Jonn Reed").view.prompt).toMatch(/^Do you mean Joh?n Reed or Joh?n Reed\?$/);
    expect(naming("Mei Wong").view.prompt).toBe("I cannot find Mei Wong. Could you tell me the name?");
  });
});

describe("check", () => {
  test("a value against policy is dropped with the reason, and is no refusal", () => {
    const run = talk(formFlow({ fields, check: { guests: (guests) => guests > 4 && "We seat four." } }));
    expect(run.act("ORDER", { city: "Rome", guests: 6 }).verdict.accepted).toBe(true);
    expect(run.view.prompt).toBe("We seat four. Could you tell me the guests?");
    expect(run.view.context.order.guests).toEqual({ notTaken: "We seat four." });
  });

  test.each([() => true, async () => false])("one that gives no reason is named as the fault", (guests) => {
    const { verdict } = talk(formFlow({ fields, check: { guests } })).act("ORDER", { guests: 2 });
    expect(verdict).toMatchObject({
      reason: "flow_error",
      hint: expect.stringMatching(/^check.guests must/),
    });
  });
});

describe("optional fields", () => {
  const seat = optional(choice(["aisle", "window"]));
  const asked = { fields: { city, seat }, ask: { seat: "Any seat?" } };

  test("one with no question of its own is asked for only after a try that failed", () => {
    const run = talk(formFlow({ fields: { city, seat } }));
    run.act("ORDER", { city: "Rome" });
    expect(run.state).toBe("ready");
    run.act("ORDER", { city: "Oslo", seat: "roof" });
    expect(run.state).toBe("asking.seat");
  });

  test.each([
    ["SKIP_FIELD", {}],
    ["ORDER", { seat: "none" }],
  ])("%s %j skips one", (action, params) => {
    const run = talk(formFlow(asked));
    expect(run.act("SKIP_FIELD").verdict.reason).toBe("not_allowed_here");
    run.act("ORDER", { city: "Rome" });
    run.act(action, params);
    expect([run.state, run.snapshot.context.order]).toEqual(["ready", { city: "Rome" }]);
  });

  test("none takes a value back", () => {
    const run = talk(formFlow(asked));
    run.act("ORDER", { city: "Rome", seat: "aisle" });
    run.act("ORDER", { seat: "none" });
    expect([run.state, run.snapshot.context.order]).toEqual(["ready", { city: "Rome" }]);
  });

  test("a skip outlasts a correction, but not the flow's emptying of the form", () => {
    const ready = { on: { ORDER: "asking", AGAIN: { target: "asking", actions: assign({ order: {} }) } } };
    const run = talk(formFlow(asked, { actions: { AGAIN: {} }, states: { ready } }));
    run.act("ORDER", { city: "Rome" });
    run.act("SKIP_FIELD");
    run.act("ORDER", { city: "Oslo" });
    expect(run.state).toBe("ready");
    run.act("AGAIN");
    run.act("ORDER", { city: "Rome" });
    expect(run.state).toBe("asking.seat");
  });

  test("one that was left out is none in a text, with a format too", () => {
    const ready = { meta: { prompt: "{order.at}, {order.at:time}." } };
    expect(talk(formFlow({ fields: { at: optional(time()) } }, { states: { ready } })).view.prompt).toBe(
      "none, none.",
    );
  });
});

describe("askIn", () => {
  const counting = (more) => {
    const count = assign({ order: ({ context, event }) => ({ ...context.order, guests: event.n }) });
    const run = talk(
      formFlow(
        { fields, ...more },
        {
          actions: { COUNT: { params: { n: integer({ min: 1, max: 8 }) } } },
          asking: { meta: { askIn: { guests: "counting" } } },
          states: {
            counting: { meta: { prompt: "How many?" }, on: { COUNT: { target: "asking", actions: count } } },
          },
        },
      ),
    );
    run.act("ORDER", { city: "Rome" });
    return run;
  };

  test("the flow's own state asks, and takes the form's action too", () => {
    const run = counting();
    expect(run.state).toBe("counting");
    run.act("ORDER", { guests: 2 });
    expect(run.state).toBe("asking.budget");
  });

  test("what it assigns is checked", () => {
    const run = counting({ check: { guests: (guests) => guests > 4 && "We seat four." } });
    run.act("COUNT", { n: 6 });
    expect([run.state, run.said()]).toEqual(["counting", ["We seat four."]]);
  });

  test("what it assigns is confirmed", () => {
    const run = counting({ confirm: ["guests"] });
    run.act("COUNT", { n: 2 });
    expect(run.state).toBe("asking.confirmingGuests");
  });
});
