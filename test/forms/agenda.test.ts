import { email, optional, personName, request } from "ringfence";
import { describe, expect, test } from "vitest";
import { agendaFlow, chooseFlight, city, dine, EARLY, fly, LATE, signedIn, talk, write } from "./counter.ts";

const TABLE = { guests: 2, room: "hall" };
const SEATED = ["dine", { ...TABLE, identity: "ann" }];
const FLOWN = ["fly", { city: "Paris", flight: EARLY, identity: "ann" }];

function planOfTwo() {
  const run = chooseFlight(signedIn());
  run.act("DINE", TABLE);
  return run;
}

describe("the agenda", () => {
  test("it opens with what it can do, and ends when nothing more is wanted", () => {
    const run = signedIn();
    expect(run.view.prompt).toBe("I can help you book a flight or book a table. What would you like to do?");
    run.act("DINE", TABLE);
    run.yes();
    run.finish(4);
    expect([run.said(), run.state]).toEqual([["You have table 4."], "serving.anythingElse"]);
    run.act("ANSWER_NO");
    expect(run.snapshot.status).toBe("done");
  });

  test("requests are held until the caller is verified", () => {
    const run = talk(agendaFlow());
    run.act("FLY", { city: "Paris" });
    run.act("DINE", TABLE);
    expect([run.state, run.open()]).toEqual(["door", []]);
    run.act("SIGN_IN", { who: "ann" });
    expect(run.open()).toEqual([["fly-flight", { context: { who: "ann" }, params: { city: "Paris" } }]]);
  });

  test("a second request waits its turn, and the caller is reminded of it once", () => {
    const run = signedIn();
    run.act("DINE", { guests: 2 });
    run.act("DINE", { request: "new" });
    expect(run.view.prompt).toBe("Which room: garden or hall?");
    run.act("DINE", { room: "hall" });
    expect(run.view.prompt).toBe("Now, you wanted to book a table. Could you tell me the guests?");
    run.act("DINE", { guests: 3 });
    expect(run.view.prompt).toBe("Which room: garden or hall?");
  });

  test("the reminder comes before a value's read-back too, and a yes or a skip ends it", () => {
    const fields = { mail: email(), city: optional(city), name: personName() };
    const texts = { label: "get a letter", readBack: "{mail} {city} {name}", done: "Sent." };
    const post = request({ ...texts, fields, ask: { city: "Where?" }, confirm: ["mail"], write });
    const run = signedIn(agendaFlow({ dine, post }));
    run.act("DINE");
    run.act("POST", { mail: "jo@example.com" });
    run.act("DINE", TABLE);
    expect(run.view.prompt).toMatch(/^Now, you wanted to get a letter\. I have /);
    run.act("ANSWER_YES");
    expect(run.view.prompt).toBe("Where?");
  });

  test("one that is wanted first is settled alone, and the other resumes with its values", () => {
    const run = signedIn();
    run.act("DINE", { guests: 2 });
    chooseFlight(run, "FLY", { first: true });
    expect(run.view.say).toBe("I will book the early flight to Paris for $100.00. Shall I go ahead?");
    run.yes();
    run.finish(null);
    expect(run.view.prompt).toBe("Now, you wanted to book a table. Which room: garden or hall?");
  });

  test("with two of a kind in hand, a correction must say which it means", () => {
    const run = signedIn();
    run.act("DINE", TABLE);
    run.act("DINE", { request: "new", guests: 3, room: "garden" });
    for (const request of [undefined, "dine-9", "fly-1", {}])
      expect(run.act("DINE", { request, guests: 5 }).verdict.hint).toBe("Which of them do you mean?");
    run.act("DINE", { request: run.agenda()[1], guests: 5 });
    expect(run.view.say).toBe("I will seat 2 in the hall. I will seat 5 in the garden. Shall I go ahead?");
  });

  test("the ninth request is refused, and the first eight can still be filled", () => {
    const run = signedIn();
    for (let count = 0; count < 8; count++) run.act("DINE", { request: "new" });
    expect(run.act("FLY").verdict.hint).toBe("Let us finish what we have first.");
    expect(run.act("DINE", TABLE).verdict.accepted).toBe(true);
  });

  test("a goodbye with things left names them, and they are finished or dropped aloud", () => {
    const run = planOfTwo();
    run.act("END_CALL");
    expect(run.view.prompt).toMatch(/^Before you go: you wanted to book a flight and book a table,/);
    run.act("ANSWER_YES");
    expect(run.state).toBe("serving.readingBack");
    run.act("END_CALL");
    expect(run.act("END_CALL", {}, { turn: run.snapshot.turn - 1 }).verdict.reason).toBe("stale");
    run.act("ANSWER_NO");
    expect([run.said(), run.agenda(), run.state]).toEqual([["All right, I will leave that."], [], "done"]);
  });

  test("never mind drops only the request in hand, and starting over empties only that", () => {
    const run = signedIn();
    run.act("FLY", { city: "Paris" });
    run.act("DINE", { guests: 2 });
    run.act("call.start_over");
    expect([run.state, run.open()]).toEqual(["serving.fly.city", []]);
    run.act("call.cancel");
    expect(run.state).toBe("serving.dine.room");
    run.act("call.cancel");
    run.act("call.cancel");
    expect(run.state).toBe("done");
  });

  test("the next person gets none of the last one's offers", () => {
    const run = chooseFlight(signedIn());
    const [old] = run.offers("FLY", "flight");
    run.hear();
    run.act("SIGN_OUT");
    expect(JSON.stringify(run.snapshot.context)).not.toMatch(/early/);
    expect(run.act("FLY", { flight: old }).verdict.reason).toBe("invalid_params");
    run.act("SIGN_IN", { who: "bob" });
    expect(run.open()).toEqual([["fly-flight", { context: { who: "bob" }, params: { city: "Paris" } }]]);
  });

  test.each(["Anna Ruis", "Jonn Reed"])("nor the records that %s was matched against", (name) => {
    const among = { name: ({ who }) => (who === "ann" ? ["Ana Ruiz", "Jon Reed", "John Reed"] : []) };
    const texts = { label: "pay", readBack: "I will pay {name}.", done: "Paid." };
    const run = signedIn(
      agendaFlow({ pay: request({ ...texts, fields: { name: personName() }, among, write }) }),
    );
    run.act("PAY", { name });
    run.act("SIGN_OUT");
    expect(JSON.stringify(run.snapshot.context)).not.toMatch(/Ruiz|Reed/);
  });

  test("nor a question about anything else", () => {
    const run = signedIn();
    run.act("DINE");
    run.act("call.cancel");
    run.act("SIGN_OUT");
    run.act("SIGN_IN", { who: "bob" });
    expect(run.state).toBe("serving.idle");
  });
});

describe("a plan", () => {
  test("one consent covers its writes, in order and each once", () => {
    const run = planOfTwo();
    expect(run.agree("AGREE_TO_PLAN").verdict.reason).toBe("needs_consent");
    const { commands } = run.yes();
    expect(commands.find(({ kind }) => kind === "grant_consent").effects).toEqual(["fly", "dine"]);
    expect(run.open()).toEqual([FLOWN]);
    const [key] = Object.keys(run.snapshot.effects);
    run.finish(null);
    expect(run.finish(null, key).verdict.reason).toBe("late");
    expect(run.open()).toEqual([SEATED]);
    run.finish(4);
    expect([run.open(), run.snapshot.consents, run.agenda()]).toEqual([[], [], []]);
  });

  test("consent does not cover a write for another identity", () => {
    const run = planOfTwo();
    run.yes();
    run.snapshot.context.who = "bob";
    expect(run.finish(null).verdict.reason).toBe("needs_consent");
    expect(run.open()).toEqual([]);
  });

  test("nothing the caller asks for, of the agenda or of the flow, cuts across a write", () => {
    const run = planOfTwo();
    run.yes();
    for (const action of ["DINE", "END_CALL", "SIGN_OUT", "call.cancel", "call.start_over", "AGREE_TO_PLAN"])
      expect(run.act(action).verdict.accepted, action).toBe(false);
    expect(run.open()).toEqual([FLOWN]);
  });

  test("a decline voids the rest, and fresh offers are chosen among even if there is one", () => {
    const run = planOfTwo();
    run.yes();
    run.decline("It is full.");
    expect([run.said(), run.voided()]).toEqual([["It is full."], 1]);
    run.finish([LATE]);
    run.act("FLY", { flight: run.offers("FLY", "flight")[0] });
    expect(run.view.say).toMatch(/late flight .* I will seat 2/);
  });

  test("after a decline with no offers the caller says what to change, and the earlier write stands", () => {
    const run = planOfTwo();
    run.yes();
    run.finish(null);
    run.decline("The hall is full.");
    expect(run.view.prompt).toBe("What would you like to change: guests or room?");
    run.act("CHANGE_DINE", { detail: "room" });
    run.act("DINE", { room: "garden" });
    expect(run.view.say).toBe("I will seat 2 in the garden. Shall I go ahead?");
  });

  test("a failure is told, and the rest needs a new consent", () => {
    const run = planOfTwo();
    run.yes();
    run.fail("password=hunter2");
    expect([run.said(), run.voided(), run.open()]).toEqual([["Sorry, that did not go through."], 1, []]);
    expect([run.view.say, run.view.heard]).toEqual(["I will seat 2 in the hall. Shall I go ahead?", false]);
  });

  test("a hang-up before the yes writes nothing, and one after it sees the whole plan through", () => {
    const early = planOfTwo();
    early.hear();
    expect(early.hangUp().snapshot).toMatchObject({ status: "abandoned", effects: {}, timers: {} });
    const run = planOfTwo();
    run.yes();
    run.hangUp();
    run.finish(null);
    expect(run.open()).toEqual([SEATED]);
    expect(run.finish(4).snapshot.status).toBe("abandoned");
  });

  test("a no takes several one at a time, and a second no drops one", () => {
    const run = planOfTwo();
    run.act("ANSWER_NO");
    expect(run.view.say).not.toMatch(/seat/);
    run.act("ANSWER_NO");
    expect(run.state).toBe("serving.fly.changing");
    run.act("ANSWER_NO");
    expect(run.view.say).toBe("I will seat 2 in the hall. Shall I go ahead?");
  });

  test("a request with no fields is read back at once, and dropped by a no", () => {
    const close = request({
      label: "leave",
      fields: {},
      readBack: "I will close it.",
      write,
      done: "Closed.",
    });
    const run = signedIn(agendaFlow({ fly, close }));
    run.act("CLOSE");
    expect(run.view.say).toBe("I will close it. Shall I go ahead?");
    run.act("ANSWER_NO");
    expect(run.state).toBe("serving.anythingElse");
  });

  test("yes, and also... is no consent, and leaves the text heard and the turn as it was", () => {
    const run = chooseFlight(signedIn());
    run.hear();
    const { turn } = run.snapshot;
    expect(run.agree("AGREE_TO_PLAN", { transcript: "Yes, and also a table" }).verdict.hint).toMatch(
      /take that now/,
    );
    run.act("DINE", TABLE);
    expect([run.said(), run.view.heard, run.snapshot.turn]).toEqual([
      ["I will come to that next."],
      true,
      turn,
    ]);
    run.agree("AGREE_TO_PLAN");
    expect(run.open()).toEqual([FLOWN]);
    run.finish(null);
    expect([run.open(), run.view.say]).toEqual([[], "I will seat 2 in the hall. Shall I go ahead?"]);
  });

  test("a correction after the text was heard has it read again", () => {
    const run = planOfTwo();
    run.hear();
    run.act("DINE", { guests: 5 });
    expect(run.agree("AGREE_TO_PLAN").verdict.reason).toBe("needs_consent");
    expect(run.view.say).toMatch(/seat 5/);
  });
});
