import { expect, test } from "vitest";
import { tally } from "../../src/voice/local/speech/digit-vote.ts";

/** A judge who rules out every digit but these. */
const judge = (odds: Record<number, number>): number[] =>
  Array.from({ length: 10 }, (_, digit) => odds[digit] ?? -4);

test("a first digit that the network skips in context is saved by the other judges", () => {
  const { digit, certainty } = tally(
    { sounds: judge({ 4: 0 }), alone: judge({ 4: 0 }), inContext: judge({ 5: 0 }) },
    true,
  );
  expect(digit).toBe(4);
  expect(certainty).toBeGreaterThan(0.9);
});

test("a digit that wins only through the corrections has no certainty", () => {
  const torn = judge({ 2: 0, 8: -0.5 });
  expect(tally({ sounds: torn, alone: torn, inContext: torn }, true)).toEqual({ digit: 8, certainty: 0 });
});
