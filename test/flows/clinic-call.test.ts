import { describe, expect, test } from "vitest";
import clinic from "../../machines/clinic/flow.ts";
import { untranslated } from "../../src/core/flow-texts.ts";
import { replay } from "../../src/core/replay.ts";
import { act, CARRIERS, rig } from "../support/rig.ts";

// The fake clock starts on Monday, December 31, 2029, at 4 PM in the clinic's time zone.
const JANE = act("PATIENT", { name: "Jane Doe", birthDate: "March fourth nineteen eighty-five" });
const THURSDAY_AT_TEN = { service: "check-up", day: "Thursday", time: "ten" };
const YES = [act("AGREE_TO_PLAN")];

/** The model chooses among what it has been shown, as a real one must. */
const choose = (action, field, words) => (turn) => {
  const { agenda } = JSON.parse(/Known facts: (.*)/.exec(turn.instructions)[1]);
  const { offers } = agenda.find(({ inHand }) => inHand).fields[field];
  return [act(action, { [field]: Object.keys(offers).find((id) => offers[id].includes(words)) })];
};

async function ring(carrier) {
  const it = await rig(clinic, carrier);
  await it.server.recorded;
  const call = await it.answered();
  const outputs = () => it.openai.sessions.at(-1).items.flatMap(({ json }) => json ?? []);
  return {
    ...it,
    call,
    outputs,
    /** What the model was last told to put to the caller. */
    question: () =>
      /Put this to the caller.*?: "(.*)"/.exec(it.openai.sessions.at(-1).config.instructions)?.[1],
    diary: async () =>
      (
        await it.db.query(
          "select patient_id || ' ' || service || ' ' || to_char(starts, 'MM-DD HH24:MI') as row from clinic_appointments order by starts",
        )
      ).map(({ row }) => row),
    fill: (patient, starts) =>
      it.db.query(
        "insert into clinic_appointments (patient_id, service, starts) values ($1, 'vaccination', $2)",
        [patient, starts],
      ),
    async goodbye(words = "No, that is all.") {
      await call.turn(words, [act("END_CALL")]);
      await call.over();
      expect(call.state).toBe("done");
      await this.expectSound();
    },
    async expectSound() {
      const [{ id }] = await it.runs();
      const stored = await it.server.runtime.store.load(id);
      expect(stored.snapshot.context.forms.agenda).toEqual([]);
      const { checked, divergence } = replay([clinic], stored, await call.journal(), { stored });
      expect([checked, divergence]).toEqual([stored.seq, undefined]);
      it.expectNoViolations();
    },
  };
}

const callerTurns = (call) => call.events("transcript").filter(({ from }) => from === "caller").length;

describe.each(CARRIERS)("a clinic call on %s", (carrier) => {
  test("with everything said in the first sentence is booked in two turns", async () => {
    const { call, diary, ...it } = await ring(carrier);
    await call.turn("I'd like a check-up on Thursday at ten. I'm Jane Doe, born March fourth, 1985.", [
      act("BOOK", THURSDAY_AT_TEN),
      JANE,
    ]);
    expect(call.said().at(-1)).toBe(
      "I will book your check up for Thursday, January 3 at 10:00 AM. Shall I go ahead?",
    );
    expect(await diary()).toEqual([]);
    await call.turn("Yes, please.", YES);

    expect(await diary()).toEqual(["1 check-up 01-03 10:00"]);
    expect(callerTurns(call)).toBe(2);
    expect(call.said()).toContain("Your check up is booked for Thursday, January 3 at 10:00 AM.");
    const effects = (await call.journal()).flatMap(({ commands }) =>
      commands.filter(({ kind }) => kind === "start_effect"),
    );
    expect(effects.map(({ name }) => name)).toEqual(["findPatient", "book-slot", "book"]);
    await it.goodbye();
  });

  test("with two requests has them read back and agreed to as one plan", async () => {
    const { call, diary, ...it } = await ring(carrier);
    await it.fill("1", "2030-01-08 14:00");
    await call.turn("Jane Doe, March fourth 1985. Cancel my vaccination, and book me a check-up.", [
      JANE,
      act("CANCEL"),
      act("BOOK", { service: "check-up" }),
    ]);
    expect(it.question()).toBe("Now, you wanted to book an appointment. Which day would suit you?");
    await call.turn("Thursday.", [act("BOOK", { day: "Thursday" })]);
    expect(it.question()).toBe(
      "On Thursday, January 3 I have 9:00 AM, 9:30 AM, 10:00 AM or others. Which suits you?",
    );
    await call.turn("Is there one at half past two?", choose("BOOK", "slot", " 2:30 PM"));
    expect(call.said().at(-1)).toBe(
      "I will cancel your vaccination on Tuesday, January 8 at 2:00 PM. " +
        "I will book your check up for Thursday, January 3 at 2:30 PM. Shall I go ahead?",
    );
    await call.turn("Yes.", YES);

    expect(await diary()).toEqual(["1 check-up 01-03 14:30"]);
    const consents = (await call.journal()).flatMap(({ commands }) =>
      commands.filter(({ kind }) => kind === "grant_consent"),
    );
    expect(consents.map(({ effects }) => effects)).toEqual([["cancel", "book"]]);
    await it.goodbye();
  });

  test("answers a question about opening hours in mid-booking, and goes back to its own", async () => {
    const { call, diary, ...it } = await ring(carrier);
    await call.turn("Jane Doe, March fourth 1985, for a blood test.", [
      JANE,
      act("BOOK", { service: "blood test" }),
    ]);
    for (let times = 0; times < 4; times++) {
      await call.turn("When are you open?", [{ call: "openingHours", args: {} }]);
      expect(it.outputs().at(-1)).toMatchObject({
        result: "We are open Monday to Friday, from 9:00 AM to 5:00 PM.",
        state: "serving.book.day",
        next: expect.stringContaining("Which day would suit you?"),
      });
    }
    await call.turn("Then Friday at three.", [act("BOOK", { day: "Friday", time: "three" })]);
    await call.turn("Yes.", YES);

    expect(await diary()).toEqual(["1 blood test 01-04 15:00"]);
    expect(call.said().join(" ")).not.toContain("trouble");
    await it.goodbye();
  });

  test("takes a correction at the read-back, and books only what was then read", async () => {
    const { call, diary, ...it } = await ring(carrier);
    await call.turn("Jane Doe, March fourth 1985. A check-up on Thursday at ten.", [
      JANE,
      act("BOOK", THURSDAY_AT_TEN),
    ]);
    // An eager model agrees as well.
    await call.turn("No, make it Friday.", [act("BOOK", { day: "Friday" }), ...YES]);
    expect(it.outputs().at(-1)).toMatchObject({ success: false });
    expect(call.said().at(-1)).toBe(
      "I will book your check up for Friday, January 4 at 10:00 AM. Shall I go ahead?",
    );
    expect(await diary()).toEqual([]);
    await call.turn("That's right.", YES);

    expect(await diary()).toEqual(["1 check-up 01-04 10:00"]);
    await it.goodbye();
  });

  test("offers other times when someone else takes the slot first", async () => {
    const { call, diary, ...it } = await ring(carrier);
    await call.turn("Jane Doe, March fourth 1985. A check-up on Thursday at ten.", [
      JANE,
      act("BOOK", THURSDAY_AT_TEN),
    ]);
    await it.fill("2", "2030-01-03 10:00");
    await call.turn("Yes.", YES);
    expect(call.said()).toContain("Sorry, someone has just taken that time.");
    expect(it.question()).toBe(
      "On Thursday, January 3 I have 9:30 AM, 10:30 AM, 9:00 AM or others. Which suits you?",
    );

    await call.turn("Half past ten, then.", choose("BOOK", "slot", "10:30 AM"));
    expect(await diary()).toEqual(["2 vaccination 01-03 10:00"]);
    await call.turn("Yes.", YES);
    expect(await diary()).toEqual(["2 vaccination 01-03 10:00", "1 check-up 01-03 10:30"]);
    await it.goodbye();
  });

  test("refuses a slot that the model invents", async () => {
    const { call, diary, ...it } = await ring(carrier);
    await it.fill("2", "2030-01-03 10:00");
    await call.turn("Jane Doe, March fourth 1985. A check-up on Thursday at ten.", [
      JANE,
      act("BOOK", THURSDAY_AT_TEN),
    ]);
    expect(it.question()).toMatch(/^I do not have exactly that\. On Thursday/);
    const invented = ["slot-2-99", { day: "2030-01-03", time: "10:00" }];
    await call.turn("But I want ten.", [...invented.map((slot) => act("BOOK", { slot })), ...YES]);

    expect(it.outputs().slice(-3)).toMatchObject([
      ...invented.map(() => ({
        success: false,
        reason: "invalid_params",
        hint: "That is not one of those on offer.",
      })),
      { success: false, reason: "not_allowed_here" },
    ]);
    expect(call.state).toBe("serving.book.slot");
    expect(await diary()).toEqual(["2 vaccination 01-03 10:00"]);
  });

  test("goes wholly in Spanish once the caller speaks it", async () => {
    const { call, diary, ...it } = await ring(carrier);
    const greeting = call.said().length;
    await call.turn("Hola, soy Juan Perez.", [
      act("call.change_language", { language: "es" }),
      act("PATIENT", { name: "Juan Perez" }),
    ]);
    const { config } = it.openai.sessions.at(-1);
    expect(config.instructions).toContain("The call is in Spanish.");
    expect(JSON.stringify(config.audio.input.transcription)).toContain('"es"');
    expect(it.question()).toBe("¿Y su fecha de nacimiento?");
    await call.turn("El veintitrés de noviembre.", [
      act("PATIENT", { birthDate: "el veintitrés de noviembre" }),
    ]);
    expect(it.question()).toBe("¿De qué año?");
    await call.turn("De 1970.", [act("PATIENT", { birthDate: "mil novecientos setenta" })]);
    await call.turn("¿Cuál es su horario?", [{ call: "openingHours", args: {} }]);
    expect(it.outputs().at(-1).result).toMatch(/^Abrimos de lunes a viernes/);
    await call.turn("Una vacuna pasado mañana a la una y media.", [
      act("BOOK", { service: "vacuna", day: "pasado mañana", time: "a la una y media" }),
    ]);
    // An English yes is no evidence in a Spanish call.
    await call.turn("Yeah, sure.", YES);
    expect(await diary()).toEqual([]);
    await call.turn("Sí, por favor.", YES);
    expect(await diary()).toEqual(["2 vaccination 01-02 13:30"]);
    await it.goodbye("No, gracias.");

    expect(
      call
        .said()
        .slice(greeting)
        .filter((text) => text !== "All right."),
    ).toEqual([
      "Voy a reservar su vacuna para el miércoles 2 de enero a la 1:30 de la tarde. ¿Lo confirma?",
      "Responda sí o no, por favor.",
      "¿Lo confirma?",
      "He reservado su vacuna para el miércoles 2 de enero a la 1:30 de la tarde.",
      "Gracias por llamar. Adiós.",
    ]);
  });

  test("goes wholly by keypad, with every key told and no word from the model", async () => {
    const { call, diary, ...it } = await ring(carrier);
    const replies = it.openai.sessions.at(-1).responses.length;
    const keyIn = async (keys, ...heard) => {
      await call.keyIn(keys);
      for (const words of heard) expect(call.said().slice(-2).join(" ")).toContain(words);
    };
    await keyIn("*", "Key in the letters of your last name");
    await keyIn("363#", "Key in the month, day and year as 8 digits.");
    await keyIn("03041985#", "To book an appointment, press 1.");
    await keyIn("1", "For vaccination, press 2.");
    await keyIn("2", "Key in the month and day as 4 digits.");
    await keyIn("0230#", "The day must be a day that is on the calendar.");
    await keyIn("0105#", "We have nothing free on that day.");
    await keyIn("0103#", "For 9:00 AM, press 1.", "For more, press 9.");
    await keyIn("9", "For 11:00 AM, press 2.");
    await keyIn("2", "For yes, press 1. For no, press 2.", "vaccination for Thursday, January 3 at 11:00 AM");
    await keyIn("2", "For time, press 3.");
    await keyIn("3", "For 10:00 AM, press 3.");
    await keyIn("3", "January 3 at 10:00 AM. Shall I go ahead?");
    await keyIn("1", "is booked", "To move an appointment, press 2.");
    expect(await diary()).toEqual(["1 vaccination 01-03 10:00"]);
    await keyIn("2", "Which day would suit you?");
    await keyIn("0107#");
    await keyIn(
      "1",
      "I will move your vaccination on Thursday, January 3 at 10:00 AM to Monday, January 7 at 9:00 AM.",
    );
    await keyIn("1", "If that is all, press 9.");
    await call.keyIn("9");
    await call.over();

    expect(await diary()).toEqual(["1 vaccination 01-07 09:00"]);
    expect(it.openai.sessions.at(-1).responses).toHaveLength(replies);
    await it.expectSound();
  });
});

test('"yes, and also" keeps the new request, and only the short question is put again', async () => {
  const { call, diary, ...it } = await ring("twilio");
  await it.fill("1", "2030-01-08 14:00");
  await call.turn("Jane Doe, March fourth 1985. A check-up on Thursday at ten.", [
    JANE,
    act("BOOK", THURSDAY_AT_TEN),
  ]);
  const before = call.said().length;
  // The model hears only the yes at first, and is told that there was more.
  await call.turn("Yes, and also cancel my vaccination.", YES, [act("CANCEL")]);
  expect(call.said().slice(before)).toEqual(["I will come to that next.", "Shall I go ahead?"]);
  expect(await diary()).toEqual(["1 vaccination 01-08 14:00"]);

  await call.turn("Yes.", YES);
  expect(it.question()).toMatch(
    /^Now, you wanted to cancel an appointment\. Is it your check-up on .* or your vaccination on /,
  );
  await call.turn("The vaccination.", choose("CANCEL", "appointment", "vaccination"));
  await call.turn("Yes.", YES);
  expect(await diary()).toEqual(["1 check-up 01-03 10:00"]);
  await it.goodbye();
});

test("a request that must come first suspends the booking, which resumes with its values", async () => {
  const { call, diary, ...it } = await ring("twilio");
  await it.fill("1", "2030-01-03 10:00");
  await call.turn("Jane Doe, March fourth 1985. A check-up at ten.", [
    JANE,
    act("BOOK", { service: "check-up", time: "ten" }),
  ]);
  await call.turn("Wait, first cancel my vaccination.", [act("CANCEL", { first: true })]);
  await call.turn("Yes.", YES);
  expect(it.question()).toBe("Now, you wanted to book an appointment. Which day would suit you?");

  await call.turn("Goodbye.", [act("END_CALL")]);
  expect(it.question()).toMatch(/^Before you go: you wanted to book an appointment/);
  await call.turn("Oh, yes.", [act("ANSWER_YES")]);
  await call.turn("Thursday.", [act("BOOK", { day: "Thursday" })]);
  await call.turn("Yes.", YES);
  expect(await diary()).toEqual(["1 check-up 01-03 10:00"]);
  await it.goodbye();
});

test("a question in the same breath as the last value is answered before the read-back", async () => {
  const { call } = await ring("twilio");
  await call.turn("Jane Doe, March fourth 1985.", [JANE]);
  await call.turn(
    "A check-up on Thursday at ten, and when do you close?",
    [act("BOOK", THURSDAY_AT_TEN), { call: "openingHours", args: {} }],
    [{ say: "We close at five.", ms: 300 }],
  );
  expect(call.said().slice(-2)).toEqual(["We close at five.", expect.stringMatching(/^I will book/)]);
});

test("a caller who is not identified gets no look-up and no write, whatever they have asked for", async () => {
  const { call, diary, ...it } = await ring("twilio");
  await it.fill("1", "2030-01-08 14:00");
  const stranger = act("PATIENT", { name: "John Roe", birthDate: "March 4 1985" });
  await call.turn("Cancel my appointment.", [act("CANCEL"), { call: "appointments", args: {} }, ...YES]);
  for (let tries = 0; tries < 3; tries++) await call.turn("John Roe, March fourth 1985.", [stranger]);
  await call.over();

  expect(call.state).toBe("unknown");
  expect(await diary()).toEqual(["1 vaccination 01-08 14:00"]);
  expect(JSON.stringify(it.openai.sessions.at(-1).items)).not.toMatch(/January 8|01-08/);
});

test("a Spanish call whose model fails goes on with recorded prompts and the keypad", async () => {
  const { call, diary, openai, ...it } = await ring("twilio");
  await call.keyIn("8#");
  await call.turn("Soy Juan Pérez, del 23 de noviembre de 1970. Un chequeo.", [
    act("PATIENT", { name: "Juan Pérez", birthDate: "23 de noviembre de 1970" }),
    act("BOOK", { service: "check-up" }),
  ]);
  await openai.close();
  await call.playUntil(
    () => call.events("voice").at(-1).name === "local" && /Marque/.test(call.said().at(-1)),
  );
  await call.quiet();
  expect(call.said().at(-1)).toMatch(/^¿Qué día le viene bien\? Marque el día y el mes con 4 dígitos/);
  for (const keys of ["0301#", "1", "1"]) await call.keyIn(keys);

  expect(await diary()).toEqual(["2 check-up 01-03 09:00"]);
  expect(it.carrier.violations).toEqual([]);
});

test("all of the clinic's words have a Spanish translation", () => {
  expect(untranslated(clinic, clinic.languages.get("es"))).toEqual([]);
});
