import { date, defineFlow, digits, email, form, optional, phone } from "ringfence";
import { describe, expect, test } from "vitest";
import { act, CARRIERS, rig } from "../support/rig.ts";

const gathering = (definition, more = {}) =>
  defineFlow({
    name: "capture",
    timeZone: "America/Los_Angeles",
    forms: { details: form(definition) },
    ...more,
    machine: {
      initial: "asking",
      states: {
        asking: { meta: { form: "details" }, onDone: "done" },
        done: {
          meta: { say: `I have {details.${Object.keys(definition.fields).at(-1)}}.` },
          on: { DETAILS: "asking" },
        },
      },
    },
  });

const questionIn = ({ openai }) =>
  /Put this to the caller.*?: "(.*)"/.exec(openai.sessions.at(-1).config.instructions)?.[1];
const give = (call, field, words) => call.turn(words, [act("DETAILS", { [field]: words })]);
const valuesIn = async ({ server, runs }) =>
  (await server.runtime.store.load((await runs())[0].id)).snapshot.context.details;

describe.each(CARRIERS)("on %s", (carrier) => {
  test("tomorrow is resolved in the flow's time zone, and read back with its weekday", async () => {
    const it = await rig(gathering({ fields: { day: date({ when: "future" }) } }), carrier);
    await it.clock.advance(Date.UTC(2030, 0, 1, 2) - it.clock.now());
    const call = await it.answered();
    await give(call, "day", "tomorrow");
    expect(await valuesIn(it)).toEqual({ day: "2030-01-01" });
    expect(call.said().at(-1)).toBe("I have Tuesday, January 1.");
  });

  test("a phone number that comes in three turns is gathered, and no try is used up", async () => {
    const it = await rig(gathering({ fields: { number: phone() } }), carrier);
    const call = await it.answered();
    // One more miss would bring up the keypad.
    for (const words of ["banana", "mango"]) await give(call, "number", words);
    for (const words of ["two oh two", "five five five"]) {
      await give(call, "number", words);
      expect([call.state, await valuesIn(it)]).toEqual(["asking.number", {}]);
    }
    expect(questionIn(it)).toBe("Please go on.");
    await give(call, "number", "oh one four two");
    expect(await valuesIn(it)).toEqual({ number: "+12025550142" });
    expect(call.said().join(" ")).not.toContain("trouble");
  });

  test("an email whose read-back is rejected is spelt out, and the second time a person takes over", async () => {
    const flow = gathering(
      { fields: { email: email() }, confirm: ["email"] },
      { targets: { person: "+12025550199" } },
    );
    const it = await rig(flow, carrier);
    const call = await it.answered();
    await give(call, "email", "j dot doe at example dot com");
    expect(questionIn(it)).toBe("I have j dot doe at example dot com. Is that right?");
    await call.turn("No.", [act("ANSWER_NO")]);
    expect(questionIn(it)).toBe("Sorry about that. Please spell the email, letter by letter.");
    await give(call, "email", "j dot d o w at example dot com");
    expect(questionIn(it)).toMatch(
      /^I have J as in \w+, dot, D as in delta, O as in oscar, W as in whiskey, at/i,
    );

    await call.speak("No.", [act("ANSWER_NO")]);
    await call.playUntil(() => call.activity === "connecting");
    expect((await it.carrier.ringing()).to).toBe("+12025550199");
    expect(await valuesIn(it)).toEqual({});
  });
});

test("an optional email that is rejected twice is left out, and the form goes on", async () => {
  const fields = { email: optional(email()), zip: digits(5) };
  const it = await rig(gathering({ fields, ask: { email: "Your email?" }, confirm: ["email"] }));
  const call = await it.answered();
  for (const words of ["jane at example dot com", "j a n e at example dot com"]) {
    await give(call, "email", words);
    await call.turn("No.", [act("ANSWER_NO")]);
  }
  expect(call.said()).toContain("Let us go on without the email.");
  await give(call, "zip", "double five oh one two");
  expect(await valuesIn(it)).toEqual({ zip: "55012" });
});

test("keys that spell no value are refused, and do not pass for a field that was left out", async () => {
  const fields = { day: optional(date({ when: "future" })), zip: digits(5) };
  const it = await rig(gathering({ fields, ask: { day: "Which day?" } }));
  const call = await it.answered();
  await call.keyIn("123#");
  expect(call.events("tool").at(-1)).toMatchObject({ accepted: false, reason: "invalid_params" });
  expect([call.state, call.said().at(-2)]).toEqual([
    "asking.day",
    "The day must be one day, with its month.",
  ]);
});

test("the third miss on a field brings up the keypad, and a refusal by policy is no miss", async () => {
  const check = { zip: (zip) => !zip.startsWith("9") && "We deliver only on the west coast." };
  const it = await rig(gathering({ fields: { zip: digits(5) }, check }));
  const call = await it.answered();
  for (let times = 0; times < 4; times++) await give(call, "zip", "10001");
  expect(questionIn(it)).toBe("We deliver only on the west coast. Could you tell me the zip?");
  for (const words of ["banana", "mango"]) await give(call, "zip", words);
  expect(call.said().join(" ")).not.toContain("trouble");

  await give(call, "zip", "papaya");
  expect(call.said().at(-1)).toMatch(/^Sorry, I am having trouble with that\. Key in/);
  await call.keyIn("94110#");
  expect(await valuesIn(it)).toEqual({ zip: "94110" });
});
