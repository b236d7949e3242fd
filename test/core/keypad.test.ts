import {
  choice,
  date,
  defineFlow,
  digits,
  integer,
  list,
  money,
  optional,
  record,
  secret,
  text,
} from "ringfence";
import { describe, expect, test } from "vitest";
import clinic from "../../machines/clinic/flow.ts";
import { NO_WALK } from "../../src/core/key-walk.ts";
import { readKeys } from "../../src/core/keypad.ts";
import { keypadHelp, keypadQuestion } from "../../src/core/keypad-help.ts";
import { pureRun } from "../support/pure-run.ts";

function viewWith(actions, rest = {}) {
  const on = Object.fromEntries(Object.keys(actions).map((name) => [name, "done"]));
  const states = { asking: { on }, done: { type: "final" } };
  return pureRun(defineFlow({ name: "keys", actions, machine: { initial: "asking", states }, ...rest })).view;
}

/** Keys in whole entries. Gives the action that they send, or else what is asked next. */
function keying(view, ...entries) {
  let walk = NO_WALK;
  for (const keys of entries) {
    const reading = readKeys(view, keys, true, walk);
    if (reading.kind === "action") return { [reading.action]: reading.params };
    if (reading.kind !== "onward") return reading.kind;
    walk = reading.walk;
  }
  return keypadQuestion(view, walk);
}

const size = choice(["small", "large"]);
const letters = choice([..."abcdefghijk"]);
const ORDER = { params: { size, table: digits(2), tip: optional(money()) } };

describe("an action of several fields", () => {
  test("is asked for one field at a time, and sent whole", () => {
    const view = viewWith({ ORDER });
    expect(keying(view)).toBe("Could you tell me the size? For small, press 1. For large, press 2.");
    expect(keypadHelp(view)).toBe(keying(view));
    expect(keying(view, "2")).toBe("Could you tell me the table? Key in the 2 digits.");
    expect(keying(view, "2", "07")).toMatch(/^Could you tell me the tip\? .* To skip this, press star\.$/);
    expect(keying(view, "2", "07", "3*50")).toEqual({ ORDER: { size: "large", table: "07", tip: "3.50" } });
  });

  test("has star skip an optional field and repeat any other, and 0 ask for a person", () => {
    const view = viewWith({ ORDER });
    expect(keying(view, "1", "07", "*")).toEqual({ ORDER: { size: "small", table: "07" } });
    expect(keying(view, "1", "*")).toBe(keying(view, "1"));
    expect(keying(view, "*")).toEqual({ "call.repeat": {} });
    expect(keying(view, "1", "0")).toEqual({ "call.ask_for_person": {} });
  });

  test("has its records flattened, and an optional one skipped whole", () => {
    const card = optional(record({ number: digits(4), code: digits(3) }));
    const view = viewWith({ PAY: { params: { card, amount: money(), note: optional(text()) } } });
    expect(keying(view)).toBe("Could you tell me the number? Key in the 4 digits. To skip this, press star.");
    expect(keying(view, "1234")).toBe("Could you tell me the code? Key in the 3 digits.");
    expect(keying(view, "1234", "567", "9")).toEqual({
      PAY: { card: { number: "1234", code: "567" }, amount: "9" },
    });
    expect(keying(view, "*", "9")).toEqual({ PAY: { amount: "9" } });
  });

  test("takes no keys if a field that it needs cannot be keyed", () => {
    const view = viewWith({ NOTE: { params: { table: digits(2), note: text() } } });
    expect([keying(view), keying(view, "12")]).toEqual(["", "meaningless"]);
  });

  test("is chosen by its key, after which the menu's keys are digits", () => {
    const view = viewWith({ ORDER: { ...ORDER, key: "1" }, LEAVE: { key: "2" } });
    expect(keying(view)).toBe("For order, press 1. For leave, press 2.");
    expect(keying(view, "1", "2", "21", "*")).toEqual({ ORDER: { size: "large", table: "21" } });
  });

  test("is given a key where it would hide a menu, or another of its kind", () => {
    const view = viewWith({ ORDER, LEAVE: { key: "1" } });
    expect(keying(view)).toBe("For leave, press 1. For order, press 2.");
    expect(keying(view, "2", "1", "11", "*")).toEqual({ ORDER: { size: "small", table: "11" } });
    expect(keying(viewWith({ ORDER, REORDER: ORDER }), "2", "1", "11", "*")).toHaveProperty("REORDER");
  });

  test("can be chosen by its key beside a secret, which takes all other keys", () => {
    const view = viewWith({ ORDER: { ...ORDER, key: "1" }, PIN: { params: { pin: secret(digits(4)) } } });
    expect(keying(view, "1234")).toEqual({ PIN: { pin: "1234" } });
    expect(keying(view, "1", "1", "11", "*")).toHaveProperty("ORDER");
  });
});

test("an action of one field with a key is chosen by it, and then asks", () => {
  const view = viewWith({
    TRACK: { key: "1", params: { order: digits(4) } },
    VISIT: { key: "2", params: { day: date({ when: "future" }) } },
  });
  expect(keying(view)).toBe("For track, press 1. For visit, press 2.");
  expect(keying(view, "1")).toBe("Could you tell me the order? Key in the 4 digits.");
  expect(keying(view, "2", "0325")).toEqual({ VISIT: { day: "--03-25" } });
});

describe("lists", () => {
  test("a long choice is paged, and the first page follows the last", () => {
    const view = viewWith({ PICK: { params: { letter: letters } } });
    expect(keying(view)).toMatch(/For i, press 9\. For more, press star\.$/);
    expect(keying(view, "*")).toBe("For j, press 1. For k, press 2. For more, press star.");
    expect([keying(view, "*", "2"), keying(view, "*", "*", "2")]).toEqual([
      { PICK: { letter: "k" } },
      { PICK: { letter: "b" } },
    ]);
  });

  test("an optional one turns its page with 9, as star skips it", () => {
    const view = viewWith({ PICK: { params: { letter: optional(letters) } } });
    expect(keying(view)).toMatch(/For h, press 8\. For more, press 9\. To skip this, press star\.$/);
    expect([keying(view, "9", "1"), keying(view, "*")]).toEqual([{ PICK: { letter: "i" } }, { PICK: {} }]);
  });

  test("several choices are named, and parted by star", () => {
    const view = viewWith({ PICK: { params: { sizes: list(size) } } });
    expect(keying(view)).toMatch(/^For small, press 1\. For large, press 2\. For more than one, press star/);
    expect(keying(view, "2*1")).toEqual({ PICK: { sizes: ["large", "small"] } });
  });

  test("offers come three at a time", () => {
    const run = pureRun(clinic);
    run.act("PATIENT", { name: "Jane Doe", birthDate: "March 4 1969" });
    run.finish("1");
    run.act("BOOK", { service: "check-up", day: "January 8" });
    run.finish(["09:00", "09:30", "10:00", "10:30"].map((time) => ({ day: "1970-01-08", time })));
    const { view } = run;
    expect(keying(view, "9")).toBe("For 10:30 AM, press 1. For more, press 9. To leave this, press 7.");
    expect(keying(view, "9", "7")).toEqual({ "call.cancel": {} });
    run.act("BOOK", keying(view, "9", "1").BOOK);
    expect(run.view.say).toMatch(/January 8 at 10:30 AM/);
  });
});

describe("in two languages", () => {
  const translations = { es: { size: "tamaño", small: "pequeña", large: "grande" } };

  test("8 changes the language, unless it is a valid answer", () => {
    const view = viewWith({ ORDER }, { translations });
    for (const entries of [["8"], ["1", "8"]])
      expect(keying(view, ...entries)).toEqual({ "call.change_language": {} });
    const party = viewWith({ SEAT: { params: { guests: integer(), size } } }, { translations });
    expect(keying(party, "8", "1")).toMatchObject({ SEAT: { size: "small" } });
  });

  test("the prompts follow it", () => {
    const run = pureRun(clinic);
    run.act("call.change_language");
    run.act("PATIENT", { name: "Jane Doe", birthDate: "4 de marzo de 1969" });
    run.finish("1");
    expect(keying(run.view)).toMatch(/Para reservar una cita, oprima 1\. .* Si eso es todo, oprima 9\.$/);
    run.act("BOOK", { service: "vacuna" });
    expect(keying(run.view, "2503")).toEqual({ BOOK: { day: "--03-25" } });
  });
});

describe("flows written before there were walks", () => {
  const ID = { params: { id: digits(4) } };
  const pair = { params: { id: digits(4), amount: money() } };

  test.each([
    ["a value", { ID }, "0123", true, { ID: { id: "0123" } }],
    ["a lone 0", { ID }, "0", true, { "call.ask_for_person": {} }],
    ["star", { ID }, "*", false, { "call.repeat": {} }],
    ["a menu key beside a value", { ID, HELP: { key: "1" } }, "1", true, { HELP: {} }],
    ["a key that is no option", { GO: { params: { size } } }, "7", false, { GO: { size: "7" } }],
    [
      "a menu key beside several fields, at once",
      { PAY: pair, HELP: { key: "1" } },
      "1",
      false,
      { HELP: {} },
    ],
    ["one field before several", { PAY: pair, ID }, "1234", true, { ID: { id: "1234" } }],
    ["a flow's own star", { GO: { params: { letters } }, BACK: { key: "*" } }, "*", false, { BACK: {} }],
  ])("still take %s", (_, actions, keys, finished, sent) => {
    const { action, params } = readKeys(viewWith(actions), keys, finished);
    expect({ [action]: params }).toEqual(sent);
  });

  test("keep their help", () => {
    expect(keypadHelp(viewWith({ ID }))).toBe("You can also use the keypad.");
    expect(keypadHelp(viewWith({ GO: { params: { size } }, BACK: { key: "*" } }))).toBe(
      "You can also press 1 for small, 2 for large or star for back.",
    );
  });
});
