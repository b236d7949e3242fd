import { lookup, offer, optional, say } from "ringfence";
import { describe, expect, test } from "vitest";
import { assign } from "xstate";
import {
  agendaFlow,
  chooseFlight,
  city,
  EARLY,
  flight,
  flights,
  formFlow,
  LATE,
  signedIn,
  talk,
} from "./counter.ts";

const fields = { city, flight };
const TABLE = { guests: 2, room: "hall" };
const anyFlight = offer(lookup({ description: "Mine", run: () => [] }), {
  say: "{name}",
  none: "You have none.",
});

function offered(rows = [EARLY, LATE], run = signedIn()) {
  run.act("FLY", { city: "Paris" });
  run.finish(rows);
  return run;
}

describe("choosing", () => {
  test("the model learns ids and words, and the write gets the row", () => {
    const run = offered();
    expect(run.view.prompt).toBe("I have early or late. Which would you like?");
    expect(JSON.stringify(run.view.context)).toMatch(/late flight to Paris for \$200/);
    expect(JSON.stringify(run.view.context)).not.toMatch(/L-88/);
    run.act("FLY", { flight: run.offers("FLY", "flight")[1] });
    run.yes();
    expect(run.open()).toEqual([["fly", { city: "Paris", flight: LATE, identity: "ann" }]]);
  });

  test.each([["flight-2-3"], [{ ...EARLY, price: 1 }], [0], ["early"]])("%j is not on offer", (invented) => {
    expect(offered().act("FLY", { flight: invented }).verdict).toMatchObject({
      reason: "invalid_params",
      hint: "That is not one of those on offer.",
    });
  });

  test("an id from before a correction is refused, and one beside it is not taken", () => {
    const run = offered();
    const [old] = run.offers("FLY", "flight");
    run.act("FLY", { city: "Rome", flight: old });
    run.finish([{ ...EARLY, city: "Rome" }]);
    expect(run.view.prompt).toMatch(/^That is no longer available\./);
    expect(run.act("FLY", { flight: old }).verdict.reason).toBe("invalid_params");
  });

  test("another request's id is refused", () => {
    const run = offered();
    const [first] = run.offers("FLY", "flight");
    expect(run.act("FLY", { request: "new", city: "Paris", flight: first }).verdict.reason).toBe(
      "invalid_params",
    );
    run.act("FLY", { flight: first });
    run.act("FLY", { request: "new", city: "Paris" });
    run.finish([EARLY, LATE]);
    expect(run.act("FLY", { flight: first }).verdict.reason).toBe("invalid_params");
  });

  test("the only row that agrees is taken without a question, and one that does not is offered", () => {
    expect(offered([{ ...LATE, city: "Oslo" }, EARLY]).view.say).toMatch(/early flight to Paris/);
    expect(offered([{ ...LATE, city: "Oslo" }]).view.prompt).toMatch(/^I do not have exactly that\./);
  });

  test("a row that was taken without a question is still confirmed", () => {
    const run = talk(formFlow({ fields, confirm: ["flight"] }));
    run.act("ORDER", { city: "Paris" });
    run.finish([EARLY]);
    expect(run.state).toBe("asking.confirmingFlight");
  });

  test("with none, the answer that led to them is asked for again", () => {
    expect(offered([]).view.prompt).toMatch(/^I found nothing for that\. Which city/);
  });

  test("with none and no such answer, a form is stuck, unless the field is optional", () => {
    const run = talk(formFlow({ fields: { flight: anyFlight } }));
    run.finish([]);
    expect([run.state, run.said()]).toEqual(["asking.stuck", ["You have none."]]);
    const other = talk(formFlow({ fields: { city, flight: optional(offer(flights, { say: "{name}" })) } }));
    other.act("ORDER", { city: "Rome" });
    other.finish([]);
    expect(other.state).toBe("ready");
  });

  test("when the look-up fails, the request is given up aloud and the next one follows", () => {
    const run = signedIn();
    run.act("FLY", { city: "Paris" });
    run.act("DINE", TABLE);
    run.fail();
    expect(run.said()).toEqual([
      expect.stringMatching(/cannot look that up/),
      expect.stringMatching(/cannot finish/),
    ]);
    expect(run.view.say).toMatch(/^I will seat 2/);
  });

  test("with a person to ring who is busy, the call goes on", () => {
    const run = signedIn(agendaFlow(undefined, { targets: { person: "+15555550100" } }));
    run.act("FLY", { city: "Paris" });
    run.fail();
    run.send({ kind: "transfer", source: "carrier", key: run.snapshot.parting.key, outcome: "busy" });
    expect([run.said(), run.state]).toEqual([["Sorry, I could not reach anyone."], "serving.anythingElse"]);
  });

  test("a form that is come back to looks its offers up afresh, and shows none meanwhile", () => {
    const away = { meta: { prompt: "Who is it?", hold: ["order"] }, on: { SWAP: "asking" } };
    const more = { actions: { SWAP: {} }, asking: { on: { SWAP: "away" } }, states: { away } };
    const run = talk(formFlow({ fields: { flight: anyFlight } }, more));
    run.finish([EARLY, LATE]);
    run.act("SWAP");
    expect(run.view.context).toEqual({});
    run.act("SWAP");
    expect(run.state).toBe("asking.findingFlight");
  });

  test("corrections leave no timers behind", () => {
    const run = signedIn();
    for (const to of ["Paris", "Rome", "Oslo", "Paris"]) {
      run.act("FLY", { city: to });
      run.finish([EARLY, LATE]);
    }
    expect(Object.keys(run.snapshot.timers)).toHaveLength(1);
  });
});

describe("expiry", () => {
  test("while choosing, they are looked up again, and the old ids are void", () => {
    const run = offered();
    const [old] = run.offers("FLY", "flight");
    run.fire();
    expect(run.act("FLY", { flight: old }).verdict.reason).toBe("invalid_params");
    run.finish([EARLY, LATE]);
    expect(run.state).toBe("serving.fly.flight");
    expect(run.offers("FLY", "flight")).not.toContain(old);
  });

  test("at the read-back, a row that stands must be heard afresh", () => {
    const run = chooseFlight(signedIn());
    run.hear();
    run.fire();
    expect(run.agree("AGREE_TO_PLAN").verdict.reason).toBe("not_allowed_here");
    run.finish([LATE, EARLY]);
    expect(run.view.say).toMatch(/early flight/);
    expect(run.agree("AGREE_TO_PLAN").verdict.reason).toBe("needs_consent");
  });

  test("at the read-back, a row whose price has changed is not taken in its place", () => {
    const run = chooseFlight(signedIn());
    run.fire();
    run.finish([{ ...EARLY, price: 99_900 }]);
    expect(run.view.prompt).toBe("That is no longer available. I have early. Which would you like?");
  });

  test("a yes that comes after the time is refused, although the timer is late", () => {
    const run = chooseFlight(signedIn());
    run.hear();
    const [{ dueAt }] = Object.values(run.snapshot.timers);
    const evidence = { via: "speech", transcript: "yes", beganAt: 900, inReplyTo: "question" };
    expect(run.act("AGREE_TO_PLAN", {}, { evidence, at: dueAt }).verdict.reason).toBe("needs_consent");
    expect(run.act("AGREE_TO_PLAN", {}, { evidence, at: dueAt - 1 }).verdict.accepted).toBe(true);
  });

  test("while suspended, the open read-back stays heard, and the look-up waits for the request's turn", () => {
    const run = chooseFlight(signedIn());
    run.act("DINE", { ...TABLE, first: true });
    run.hear();
    run.fire();
    expect([run.view.heard, run.open()]).toEqual([true, []]);
    run.agree("AGREE_TO_PLAN");
    run.finish(4);
    expect(run.state).toBe("serving.fly.findingFlight");
  });

  test("while a transfer rings, a look-up that then fails starts no second one", () => {
    const run = chooseFlight(signedIn(agendaFlow(undefined, { targets: { person: "+15555550100" } })));
    const { parting } = run.act("call.ask_for_person").snapshot;
    run.fire();
    expect(run.fail().snapshot).toMatchObject({ status: "active", parting });
  });

  test("while writing, what was agreed to in time is still written", () => {
    const run = signedIn();
    run.act("DINE", TABLE);
    chooseFlight(run).yes();
    run.fire();
    run.finish(4);
    expect(run.open()).toEqual([["fly", { city: "Paris", flight: EARLY, identity: "ann" }]]);
  });

  test("after a plain form is done, the flow hears of the batch that it holds, and of no older one", () => {
    const run = talk(formFlow({ fields }));
    run.act("ORDER", { city: "Rome" });
    run.finish([]);
    chooseFlight(run, "ORDER");
    expect([run.state, Object.keys(run.snapshot.timers).length]).toEqual(["ready", 1]);
    run.fire();
    expect(run.state).toBe("asking.findingFlight");
  });

  test("a flow that has emptied the form does not hear of it", () => {
    const ready = { entry: assign({ order: {} }), on: { "offer.expired": { actions: say("Too late.") } } };
    const run = chooseFlight(talk(formFlow({ fields }, { states: { ready } })), "ORDER");
    run.fire();
    expect(run.said()).toEqual([]);
  });

  test.each([
    ["withdraws the event", { states: { ready: { on: { ORDER: "asking", "offer.expired": {} } } } }],
    [
      "guards it at the root",
      {
        machine: { on: { "offer.expired": { guard: () => false, target: ".asking" } } },
        states: { ready: { on: { ORDER: "asking" } } },
      },
    ],
  ])("offers run out although the flow %s", (_, more) => {
    const run = chooseFlight(talk(formFlow({ fields }, more)), "ORDER");
    const [, other] = run.offers("ORDER", "flight");
    run.fire();
    expect(run.state).toBe("ready");
    expect(run.act("ORDER", { flight: other }).verdict.reason).toBe("invalid_params");
  });
});
