import { describe, expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import clinic from "../../machines/clinic/flow.ts";
import { callTool } from "../../src/membrane/membrane.ts";
import { Dialogue } from "../../src/voice/local/dialogue.ts";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { liveRun } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";

// At the clinic, the fake clock starts on the afternoon of Monday, December 31.
const JANE = "Jane Doe, born March 4th 1985";
const ALL = "I'm Jane Doe, born March 4th 1985, and I'd like to book a check-up on Thursday at ten";
const MISSED = /^Sorry, I did not get that\./;

/** Gives a function that types each turn to the local engine, and gives all that was said in answer to the last. */
async function typingTo(flow) {
  const live = await liveRun(flow);
  const { run } = live;
  if (flow === clinic)
    await live.db.query(`insert into clinic_appointments (patient_id, service, starts)
      values ('1', 'blood test', '2030-01-08 11:00'), ('1', 'vaccination', '2030-01-11 14:30')`);
  let dialogue = new Dialogue(run.view);
  let count = 0;

  async function reply(text) {
    if (text === "(PIN)") return void (await live.keyIn("SUBMIT_PIN", { pin: "4321" }));
    const decision = dialogue.answer({ text, sure: true });
    if (!decision.tool) return decision.say;
    const evidence = async () => ({ via: "text", transcript: text, beganAt: 2, inReplyTo: "question" });
    const origin = { turn: run.view.turn, correlationId: "typed", evidence };
    let exchange = {};
    for (const { tool, args } of [decision, ...(decision.also ?? [])])
      exchange = await callTool(
        run,
        { id: `${++count}`, name: tool, arguments: JSON.stringify(args) },
        origin,
      );
    return dialogue.report(exchange.output).say;
  }

  async function turn(text) {
    const { view } = run;
    if (view.readBack && !view.heard) {
      const played = [{ text: view.readBack.text, startedAt: 0, endedAt: 1 }];
      const envelope = { id: `${++count}`, source: "carrier", reason: "", correlationId: "heard" };
      await run.send({ kind: "heard", turn: view.turn, digest: view.readBack.digest, played, ...envelope });
    }
    const before = (await live.journal()).length;
    let said = await reply(text);
    if (run.view.turn !== view.turn || run.view.language !== view.language) {
      dialogue = new Dialogue(run.view);
      said = dialogue.open().say;
    }
    const commands = (await live.journal()).slice(before).flatMap((entry) => entry.commands);
    const lines = commands.filter(({ kind }) => kind === "say").map((it) => it.text);
    return [...lines, said, run.view.readBack?.text].filter(Boolean).join(" ");
  }

  return async (...turns) => {
    let said = "";
    for (const text of turns) said = await turn(text);
    return said;
  };
}

describe("clinic", () => {
  test.each([
    ALL,
    ALL.toLowerCase().replaceAll(",", ""),
    ALL.replace("check-up", "checkup").replace("4th 1985", "fourth, one nine, eight, five"),
  ])("books from %j", async (sentence) => {
    const say = await typingTo(clinic);
    expect(await say(sentence)).toMatch(/^I will book your check.up for Thursday, January 3 at 10:00 AM/);
    expect(await say("yes")).toMatch(/is booked/);
    expect(await say("No, that's all, thank you")).toBe("Thank you for calling. Goodbye.");
  });

  test("takes one field at a time, with questions about a year and a Tuesday", async () => {
    const say = await typingTo(clinic);
    expect(await say("Jane Doe", "March 4th")).toBe("In which year?");
    expect(await say("in 1985", "book an appointment", "a vaccination", "Next, Tuesday.")).toMatch(
      /^Do you mean/,
    );
    expect(await say("the second one")).toMatch(/^On Tuesday, January 8 I have 9:00 AM/);
    expect(await say("the second one")).toMatch(/vaccination for Tuesday, January 8 at 9:30 AM/);
  });

  test("does not take the day of a visit for a date of birth", async () => {
    const say = await typingTo(clinic);
    expect(await say("Jane Doe", "I'd like a check-up on March 5th")).toBe("And your date of birth?");
    expect(await say("March 4th 1985")).toMatch(/^On Tuesday, March 5/);
  });

  test("takes two requests in a sentence, and one more after a yes", async () => {
    const say = await typingTo(clinic);
    await say(JANE, "book a check-up on Thursday at ten and move my Tuesday appointment to Friday at 3");
    expect(await say("the blood test")).toMatch(
      /book .* January 3 .* move your blood test .* January 4 at 3:00 PM/,
    );
    expect(await say("yes, and also cancel my other appointment")).toMatch(/^I will come to that next/);
    expect(await say("yes")).toMatch(/is booked.* moved it .* you wanted to cancel/);
  });

  test("tells one more visit from a correction", async () => {
    const say = await typingTo(clinic);
    expect(await say(ALL, "and another check-up on Friday at ten")).toMatch(/come to that next.* January 3/);
  });

  test("answers an aside, which is no miss", async () => {
    const say = await typingTo(clinic);
    await say(JANE, "book a check-up");
    for (const aside of ["what are your hours", "Are you open on Friday?"])
      expect(await say(aside)).toMatch(/^We are open .* Which day would suit you\?$/);
    expect(await say("blah")).toBe("Sorry, I did not get that. Which day would suit you?");
    expect(await say("blah")).toMatch(/Key in the month and day/);
  });

  test("takes corrections at the read-back", async () => {
    const say = await typingTo(clinic);
    expect(await say(ALL, "no, make it Friday")).toMatch(/January 4 at 10:00 AM/);
    expect(await say("the second one")).toMatch(MISSED);
    expect(await say("no")).toMatch(/^What would you like to change/);
    expect(await say("the time", "ten")).toMatch(/^I will book .* January 4 at 10:00 AM/);
    expect(await say("no", "the time", "three")).toMatch(/^I will book .* January 4 at 3:00 PM/);
    expect(await say("no, to-morrow")).toMatch(/^I will book .* January 1 at 3:00 PM/);
    expect(await say("no, the Thursday one")).toMatch(/^I will book .* January 3 at 3:00 PM/);
    expect(await say("never mind")).toMatch(/^All right, I will leave that/);
  });

  test("reads out other offers, and counts places among those", async () => {
    const say = await typingTo(clinic);
    expect(await say(JANE, "book a check-up on Thursday", "others")).toMatch(
      /^I have 10:30 AM, 11:00 AM, 11:30 AM or/,
    );
    expect(await say("none of those", "the last one")).toMatch(/January 3 at 1:00 PM/);
  });

  test("finds an appointment by its weekday, time, date, kind or place", async () => {
    const say = await typingTo(clinic);
    await say(JANE);
    for (const answer of [
      "the Friday one",
      "the one at 2:30",
      "January 11",
      "the vaccination",
      "the second",
    ]) {
      expect(await say("cancel my appointments", answer), answer).toMatch(/^I will cancel your vaccination/);
      await say("never mind");
    }
    expect(await say("cancel my appointment", "not the Friday one")).toMatch(MISSED);
    expect(await say("Friday", "no, the blood test")).toMatch(/^I will cancel your blood test/);
  });

  test("reads appointments out in words, with no ids", async () => {
    expect(await (await typingTo(clinic))(JANE, "When is my appointment?")).toMatch(
      /^Service: blood test, day: Tuesday, January 8, 2030, time: 11:00 AM\. Service: vaccination, .* 2:30 PM\./,
    );
  });

  test("makes a complaint once", async () => {
    const said = await (await typingTo(clinic))(JANE, "book a check-up on February 30th", "February 30th");
    expect(said.match(/The day /g)).toHaveLength(1);
  });

  test("takes a whole call in Spanish", async () => {
    const say = await typingTo(clinic);
    expect(await say("Spanish please")).toBe("¿Me dice su nombre completo?");
    expect(
      await say(
        "Soy Juan Pérez, nací el 23 de noviembre de 1970, y quiero reservar un chequeo el jueves a las diez",
      ),
    ).toMatch(/jueves 3 de enero a las 10:00/);
    expect(await say("no, mejor el viernes")).toMatch(/viernes 4 de enero a las 10:00/);
    expect(await say("¿cuál es su horario?")).toMatch(/^Abrimos/);
    expect(await say("no", "la hora", "otras opciones", "la primera")).toMatch(/^Voy a reservar .* las 9:00/);
    expect(await say("sí, y también quiero cancelar mi otra cita", "sí", "déjelo", "mis citas")).toMatch(
      /chequeo, día: el viernes 4 de enero de 2030, hora: las 9:00 de la mañana/,
    );
    expect(await say("no, eso es todo")).toBe("Gracias por llamar. Adiós.");
  });
});

describe("bank", () => {
  test.each([
    [["send forty dollars from checking", "123456"]],
    [["forty dollars from checking", "123456"]],
    [["send forty dollars", "my number is one two three four five six, and send it from checking"]],
    [["my number is 123456 and I want to send forty dollars from checking"]],
  ])("holds %j until after the PIN", async (turns) => {
    const say = await typingTo(bank);
    expect(await say(...turns, "(PIN)")).toMatch(/That is \$40\.00 from checking/);
    expect(await say("transfer history")).toMatch(/^Description: /);
    expect(await say("no, make it fifty dollars")).toMatch(/^That is \$50\.00 from checking/);
    expect(await say("yes", "yes")).toMatch(/^I have sent \$50\.00/);
  });

  test("does not take a customer number for an amount", async () => {
    expect(await (await typingTo(bank))("send from checking, number 123456", "(PIN)")).toMatch(/How much/);
  });
});

function clinicAt(...actions) {
  const run = pureRun(clinic);
  for (const [action, params] of actions) {
    run.act(action, params);
    if (run.view.working) run.finish("1");
  }
  return new Dialogue(run.view);
}

const KNOWN = ["PATIENT", { name: "Jane Doe", birthDate: "March 4 1969" }];

test.each([
  "Good morning",
  "How are you",
  "Nice weather today",
  "hang on a second",
  "I read a good book yesterday",
  "I'm calling because I read your book",
  "I like my new schedule",
  "I had a blood test last week",
  "we are about to move house",
  "I don't want to book anything",
])("%j is neither a name nor a request", (text) => {
  for (const dialogue of [clinicAt(), clinicAt(KNOWN)])
    expect(dialogue.answer({ text, sure: true }).say).toMatch(MISSED);
});

test.each([
  "Book",
  "Can I book something",
  "I need to reschedule",
  "Hi, I have to move it",
  "I need a blood test",
])("%j is a request", (text) =>
  expect(clinicAt(KNOWN).answer({ text, sure: true }).tool).toBe("take_action"),
);

test("the recogniser is told what suits each question", () => {
  expect(clinicAt().expected).toMatchObject({ open: true, digitCounts: [] });
  expect(clinicAt(KNOWN).expected.phrases).toEqual(expect.arrayContaining(["book", "that's all"]));
  const { open, phrases } = clinicAt(KNOWN, ["BOOK", { service: "check-up" }]).expected;
  expect([open, phrases]).toEqual([false, expect.arrayContaining(["thursday", "tomorrow"])]);
  expect(new Dialogue(pureRun(bank).view).expected).toMatchObject({ open: false, digitCounts: [6] });
});

test("a visit is booked by voice, through the real recogniser", { timeout: 180_000 }, async () => {
  // The command runs on the real clock, and today's weekday would get a question.
  const day = new Date().getUTCDay() >= 4 ? "Tuesday" : "Friday";
  const turns = [
    "My name is Jane Doe",
    "March 4th 1985",
    "I'd like to book a check-up",
    day,
    "ten thirty",
    "yes",
  ];
  const args = ["call", "clinic", ...turns.flatMap((text) => ["--say", text]), "--json"];
  const { stdout } = await ringfence(args, { env: { DATABASE_URL: await newPostgresUrl() } });
  expect(stdout).toMatch(new RegExp(`is booked for ${day}, \\w+ \\d+ at 10:30 AM`));
});
