import { expect, test } from "vitest";
import { sayTime, time } from "../../src/core/values/time.ts";
import { en, es, heard, keyed } from "./speakers.ts";

const [open, any] = [time({ between: ["08:00", "18:00"] }), time()];

test.each([
  ["ten thirty", "10:30"],
  ["ten oh five", "10:05"],
  ["half past two", "14:30"],
  ["a quarter to five", "16:45"],
  ["quarter to one", "12:45"],
  ["twenty-five past nine", "09:25"],
  ["ten to five", "16:50"],
  ["noon", "12:00"],
  ["twelve noon", "12:00"],
  ["3 p.m.", "15:00"],
  ["3pm", "15:00"],
  ["15:00", "15:00"],
  ["2:30", "14:30"],
  ["at 930", "09:30"],
  ["at fifteen hundred", "15:00"],
  ["four o'clock works", "16:00"],
  ["How about three?", "15:00"],
  ["Good evening, at nine please", "09:00"],
  ["January fifth ten thirty", "10:30"],
  ["I'm Ana Ruiz, born March 4th 1985, and I'd like a check-up next Tuesday at ten thirty", "10:30"],
  ["a table for four at five", "17:00"],
  ["at seven", "must be between 8:00 AM and 6:00 PM."],
  ["at three in the morning", "must be between 8:00 AM and 6:00 PM."],
  ["25:00", "must be one time of day."],
  ["not at ten", undefined],
  ["ten or eleven", undefined],
  ["at ten, no, eleven", undefined],
  ["between 3 and 5 pm", undefined],
  ["from 3 to 5 pm", undefined],
  ["after 3 pm", undefined],
  ["March 4 1955", undefined],
  ["nineteen fifty-five", undefined],
  ["call me at 202 555 0142", undefined],
  ["twelve fifty dollars", undefined],
  ["wait one moment", undefined],
  ["good morning", undefined],
])("in opening hours, %j is %j", (turns, expected) => {
  expect(heard(open, en, turns)).toBe(expected);
});

test.each([
  ["a las diez y media", "10:30"],
  ["las cinco menos cuarto de la tarde", "16:45"],
  ["un cuarto para las cinco", "16:45"],
  ["a la una", "13:00"],
  ["a la una y veinte", "13:20"],
  ["a las nueve cuarenta y cinco", "09:45"],
  ["al mediodía", "12:00"],
  ["las doce de la mañana", "12:00"],
  ["a las quince horas", "15:00"],
  ["a las 3 p. m.", "15:00"],
  ["once en punto", "11:00"],
  ["quiero una cita mañana a las diez", "10:00"],
  ["el cinco para las diez", "10:00"],
  ["a las siete", "debe estar entre las 8:00 de la mañana y las 6:00 de la tarde."],
  ["a las diez no puedo", undefined],
  ["a las diez o a las once", undefined],
  ["quiero una cita", undefined],
  ["mañana", undefined],
])("in opening hours, Spanish %j is %j", (turns, expected) => {
  expect(heard(open, es, turns)).toBe(expected);
});

test.each([
  ["at seven", "Is that 7:00 in the morning or in the evening?", en],
  [["at seven", "in the morning"], "07:00", en],
  [["at seven", "PM"], "19:00", en],
  [["at seven", "the evening one"], "19:00", en],
  [["at seven", "the first one"], "07:00", en],
  [["at seven", "no, 3 pm"], "15:00", en],
  [["in the evening", "seven"], "19:00", en],
  ["10:30", "10:30", en],
  ["10:30 pm", "22:30", en],
  ["12 am", "00:00", en],
  ["quarter to midnight", "23:45", en],
  ["two at night", "02:00", en],
  ["tonight at seven", "19:00", en],
  ["at seven tomorrow morning", "07:00", en],
  ["15:00 in the morning", "must be one time of day.", en],
  ["a las siete", "¿Quiere decir las 7:00 de la mañana o de la tarde?", es],
  [["a las siete", "por la mañana"], "07:00", es],
  [["a las siete", "de la noche"], "19:00", es],
  [["a las siete", "la segunda"], "19:00", es],
  ["mañana por la tarde a las siete", "19:00", es],
  ["a las siete de mañana por la tarde", "19:00", es],
])("with no hours, %j is %j", (turns, expected, language) => {
  expect(heard(any, language, turns)).toBe(expected);
});

test("a Spanish read-back has the article that follows 'a'", () => {
  expect(["10:30", "13:00", "00:15"].map((it) => sayTime(it, es))).toEqual([
    "las 10:30 de la mañana",
    "la 1:00 de la tarde",
    "las 12:15 de la noche",
  ]);
  expect(sayTime("10:30", en)).toBe("10:30 AM");
});

test("every minute of the day survives being written, read back and keyed", () => {
  for (let minute = 0; minute < 1_440; minute++) {
    const hhmm = new Date(minute * 60_000).toISOString().slice(11, 16);
    const forms = [en, es].flatMap((it) => [heard(any, it, hhmm), heard(any, it, any.readBack(hhmm, it))]);
    expect(new Set([...forms, keyed(any, en, hhmm.replace(":", ""))])).toEqual(new Set([hhmm]));
  }
});

test("keys are on the 24-hour clock unless the hours settle it", () => {
  expect([keyed(any, en, "230"), keyed(open, en, "230")]).toEqual(["02:30", "14:30"]);
  for (const keys of ["9", "2460", "10300", "700"]) expect(keyed(open, en, keys)).toBeUndefined();
  expect(["930", "103", "1030", "*"].map(open.keypad.progress)).toEqual(["full", "more", "full", "foreign"]);
});

test.each([[["8:00", "18:00"]], [["18:00", "08:00"]], [["08:00"]], ["08:00"]])(
  "between %j is refused",
  (between) => {
    expect(() => time({ between })).toThrow("between is");
  },
);
