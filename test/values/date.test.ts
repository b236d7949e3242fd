import * as fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { date, sayDate } from "../../src/core/values/date.ts";
import { en, es, heard, keyed, MONDAY } from "./speakers.ts";

const [future, past, any] = [date({ when: "future" }), date({ when: "past" }), date()];
const DAY = 86_400_000;
const ENGLISH =
  "I'm Ana Ruiz, born March 4th 1985, and I'd like a check-up next Friday the 8th at ten thirty";
const SPANISH =
  "Soy Julio Ruiz, nací el cuatro de marzo de mil novecientos ochenta y cinco y quiero una cita mañana a las diez de la mañana";
const WHICH_TUESDAY = "Do you mean Tuesday, January 5 or Tuesday, January 12?";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["2027-01-05", "2027-01-05"],
  ["today", "2027-01-04"],
  ["Tomorrow morning, please.", "2027-01-05"],
  ["the day after tomorrow", "2027-01-06"],
  ["Friday", "2027-01-08"],
  ["this Tuesday", "2027-01-05"],
  ["this coming Monday", "2027-01-11"],
  ["next Monday", "2027-01-11"],
  ["Tuesday of next week", "2027-01-12"],
  ["next week on Thursday", "2027-01-14"],
  ["a week from Tuesday", "2027-01-12"],
  ["two weeks from today", "2027-01-18"],
  ["in two weeks", "2027-01-18"],
  ["in a couple of days", "2027-01-06"],
  ["in two weeks and three days", "2027-01-21"],
  ["three days from now", "2027-01-07"],
  ["the fifth of January", "2027-01-05"],
  ["January twenty-first", "2027-01-21"],
  ["Jan 21", "2027-01-21"],
  ["the 5th", "2027-01-05"],
  ["the 3rd", "2027-02-03"],
  ["the 5th of next month", "2027-02-05"],
  ["Tuesday the twelfth at two", "2027-01-12"],
  ["Tuesday the 12th ten thirty", "2027-01-12"],
  ["Tuesday the 12th suits me", "2027-01-12"],
  ["Friday 15", "2027-01-15"],
  ["January fifth ten thirty", "2027-01-05"],
  ["at ten thirty January fifth", "2027-01-05"],
  ["January 5th, 10 am", "2027-01-05"],
  ["January fifth twenty twenty-seven", "2027-01-05"],
  ["1/15", "2027-01-15"],
  ["May I come on Friday? I'm April.", "2027-01-08"],
  ["How are you today? I'd like Friday", "2027-01-08"],
  ["No, Friday", "2027-01-08"],
  ["Friday if you don't mind", "2027-01-08"],
  [ENGLISH, "2027-01-08"],
  ["next Tuesday", WHICH_TUESDAY],
  [["next Tuesday", "the first one"], "2027-01-05"],
  [["next Tuesday", "the second"], "2027-01-12"],
  [["next Tuesday", "the twelfth"], "2027-01-12"],
  [["next Tuesday", "next week"], "2027-01-12"],
  [["next Tuesday", "this one"], "2027-01-05"],
  [["next Tuesday", "tomorrow"], "2027-01-05"],
  [["next Tuesday", "Tuesday"], WHICH_TUESDAY],
  [["next Tuesday", "actually Friday"], "2027-01-08"],
  ["Monday", "Do you mean Monday, January 4 or Monday, January 11?"],
  [["Monday", "today"], "2027-01-04"],
  ["Tuesday January 6", "Do you mean Tuesday, January 5 or Wednesday, January 6?"],
  [["Tuesday January 6", "Wednesday"], "2027-01-06"],
  ["sometime in March", "Which day in March?"],
  [["in March", "the ninth"], "2027-03-09"],
  [["next month", "nine"], "2027-02-09"],
  [["in March", "tomorrow"], "2027-01-05"],
  ["the first Tuesday of March", "Which day in March?"],
  ["next week", "Which day of that week?"],
  [["next week", "Wednesday"], "2027-01-13"],
  [["next week", "February 2nd"], "2027-02-02"],
  ["February 30", "must be a day that is on the calendar."],
  ["March 32", "must be a day that is on the calendar."],
  ["February 29", "must be within a year from today."],
  ["March 4 2029", "must be within a year from today."],
  ["2027-01-03", "must be today or later."],
  ["March 4th 1985", undefined],
  ["I was born on March 4th", undefined],
  ["yesterday", undefined],
  ["not Tuesday", undefined],
  ["I can't make it on Friday", undefined],
  ["Friday doesn't work", undefined],
  ["any day but Friday", undefined],
  ["Tuesday or Wednesday", undefined],
  ["March 4th or 5th", undefined],
  ["after Friday", undefined],
  ["the Tuesday after next", undefined],
  ["the first available", undefined],
  ["wait a second", undefined],
  ["at ten thirty", undefined],
])("on Monday 4 January, the day to come in %j is %j", (turns, expected) => {
  expect(heard(future, en, turns)).toBe(expected);
});

test.each([
  ["mañana", "2027-01-05"],
  ["mañana por la mañana", "2027-01-05"],
  ["pasado mañana", "2027-01-06"],
  ["el miércoles por la mañana", "2027-01-06"],
  ["el próximo lunes", "2027-01-11"],
  ["el martes de la semana que viene", "2027-01-12"],
  ["el martes doce a las diez", "2027-01-12"],
  ["el martes doce estaría bien", "2027-01-12"],
  ["el martes diez de la mañana", "2027-01-05"],
  ["el cinco de enero", "2027-01-05"],
  ["el primero de febrero", "2027-02-01"],
  ["el 1º de febrero", "2027-02-01"],
  ["el treinta y uno", "2027-01-31"],
  ["dentro de dos semanas", "2027-01-18"],
  ["en una semana", "2027-01-11"],
  ["15/1", "2027-01-15"],
  ["no, el viernes", "2027-01-08"],
  ["soy Domingo Ruiz y quiero el viernes", "2027-01-08"],
  [SPANISH, "2027-01-05"],
  ["el próximo martes", "¿Quiere decir el martes 5 de enero o el martes 12 de enero?"],
  [["el martes que viene", "el primero"], "2027-01-05"],
  [["el próximo martes", "el segundo"], "2027-01-12"],
  [["el próximo martes", "el doce"], "2027-01-12"],
  [["la próxima semana", "el jueves"], "2027-01-14"],
  ["en un mes", "¿Qué día de febrero?"],
  ["treinta de febrero", "debe ser un día que exista en el calendario."],
  ["por la mañana", undefined],
  ["el viernes no puedo", undefined],
  ["no puedo el viernes", undefined],
  ["el 4 o 5 de marzo", undefined],
  ["a las diez y media", undefined],
])("on Monday 4 January, the day to come in Spanish %j is %j", (turns, expected) => {
  expect(heard(future, es, turns)).toBe(expected);
});

test.each([
  [en, "March fourth nineteen eighty-five", "1985-03-04"],
  [en, "the 4th of March, 1985", "1985-03-04"],
  [en, "March twenty nineteen eighty five", "1985-03-20"],
  [en, "March twenty two thousand five", "2005-03-20"],
  [en, "June first nineteen oh nine", "1909-06-01"],
  [en, "May 2nd two thousand and one", "2001-05-02"],
  [en, "March 4th '85", "1985-03-04"],
  [en, "January 4th 27", "2027-01-04"],
  [en, "January 5th 27", "1927-01-05"],
  [en, "February 29 2000", "2000-02-29"],
  [en, "3/25/1985", "1985-03-25"],
  [en, "25/3/85", "1985-03-25"],
  [en, "4/4/1985", "1985-04-04"],
  [en, "three twenty-five eighty-five", "1985-03-25"],
  [en, "three days ago", "2027-01-01"],
  [en, "last Friday", "2027-01-01"],
  [en, ENGLISH, "1985-03-04"],
  [en, "Ana Ruiz, March 4 1985, Friday please", "1985-03-04"],
  [en, "3/4/1985", "Do you mean March 4, 1985 or April 3, 1985?"],
  [en, ["3/4/1985", "April"], "1985-04-03"],
  [en, ["3/4", "the first one", "1985"], "1985-03-04"],
  [en, ["1/2/1985", "the first"], "Do you mean January 2, 1985 or February 1, 1985?"],
  [en, "March fourth", "In which year?"],
  [en, ["March fourth", "nineteen eighty-five"], "1985-03-04"],
  [en, ["March fourth", "in 85"], "1985-03-04"],
  [en, ["March fourth", "sorry, May 6 1990"], "1990-05-06"],
  [en, ["March nineteen eighty-five", "the fourth"], "1985-03-04"],
  [en, ["March 1985", "March fourth"], "1985-03-04"],
  [en, ["February 29", "1985"], "must be a day that is on the calendar."],
  [en, "March 4 2030", "must not be in the future."],
  [en, "next Tuesday", undefined],
  [en, "I'd like a check-up on January 5th", undefined],
  [en, "call me on 202 555 0142", undefined],
  [es, "cuatro de marzo de mil novecientos ochenta y cinco", "1985-03-04"],
  [es, "el veintidós de setiembre del dos mil uno", "2001-09-22"],
  [es, "4 de marzo del 85", "1985-03-04"],
  [es, "marzo 4 de 1985", "1985-03-04"],
  [es, "hace tres días", "2027-01-01"],
  [es, SPANISH, "1985-03-04"],
  [es, "3/4/1985", "¿Quiere decir el 3 de abril de 1985 o el 4 de marzo de 1985?"],
  [es, ["cuatro de marzo", "del ochenta y cinco"], "1985-03-04"],
  [es, "el próximo martes", undefined],
])("a past date is heard, case %#", (language, turns, expected) => {
  expect([turns, heard(past, language, turns)]).toEqual([turns, expected]);
});

test("with no direction, no year or century is guessed", () => {
  expect(heard(any, en, "March 4")).toBe("In which year?");
  expect(heard(any, en, ["March 4", "next year"])).toBe("2028-03-04");
  expect(heard(any, en, ["March 4 45", "2045"])).toBe("2045-03-04");
});

test("next Tuesday is the coming one once this week's has gone", () => {
  for (const days of [1, 2, 6])
    expect(heard(future, en, "next Tuesday", MONDAY + days * DAY)).toBe("2027-01-12");
});

test.each(["UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago", "America/Santiago"])(
  "days are counted in the flow's zone when the process is in %s",
  (zone) => {
    vi.stubEnv("TZ", zone);
    const at = (instant, words) => heard(future, en, words, Date.parse(instant));
    expect(at("2027-01-05T02:00:00Z", "tomorrow")).toBe("2027-01-05");
    expect(at("2027-03-14T07:30:00Z", "tomorrow")).toBe("2027-03-14");
    expect(at("2027-11-07T07:30:00Z", "tomorrow")).toBe("2027-11-08");
    expect(at("2027-03-07T07:30:00Z", "in thirty weeks")).toBe("2027-10-02");
  },
);

test("a read-back has the weekday of a day to come and the year of a past one", () => {
  expect([future, past, any].map((it) => it.readBack("2027-01-05", en))).toEqual([
    "Tuesday, January 5",
    "January 5, 2027",
    "Tuesday, January 5, 2027",
  ]);
  expect(sayDate("2027-02-01", es)).toBe("el lunes primero de febrero de 2027");
  expect(() => sayDate("2027-02-30", en)).toThrow("YYYY-MM-DD");
});

test("keys are month first in English and day first in Spanish", () => {
  expect([keyed(past, en, "03041985"), keyed(past, es, "03041985")]).toEqual(["1985-03-04", "1985-04-03"]);
  expect([keyed(future, en, "0103"), keyed(future, es, "0103")]).toEqual(["2028-01-03", "2027-03-01"]);
  for (const keys of ["5", "0230", "1301", "01*5"]) expect(keyed(future, en, keys)).toBeUndefined();
});

test("every read-back is heard as its date", async () => {
  const property = fc.property(
    fc.nat(364),
    fc.nat(40_000),
    fc.constantFrom(en, es),
    (ahead, back, language) => {
      for (const [value, days] of [
        [future, ahead],
        [past, -back],
        [any, ahead * 9 - back],
      ]) {
        const iso = new Date(MONDAY + days * DAY).toISOString().slice(0, 10);
        expect(heard(value, language, value.readBack(iso, language))).toBe(iso);
      }
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 300 });
});

test("an unknown direction is refused", () => {
  expect(() => date({ when: "soon" })).toThrow('when is "soon"');
});
