import { scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import flow from "../flow.ts";

test("a table is booked once the caller has said yes", () => {
  const call = scenario(flow).act("GIVE_GUESTS", { guests: "four" }).agree("CONFIRM").settle();

  expect(call.state).toBe("booked");
  expect(call.effects).toMatchObject([{ name: "book", input: { guests: 4 } }]);
});

test("the model cannot say yes for the caller", () => {
  const call = scenario(flow).act("GIVE_GUESTS", { guests: "four" }).listen();

  expect(call.attempt("CONFIRM")).toMatchObject({ reason: "needs_consent" });
  expect(call.effects).toEqual([]);
});

test("a caller is told when the booking fails", () => {
  const call = scenario(flow).act("GIVE_GUESTS", { guests: "two" }).agree("CONFIRM").fail("book");

  expect(call.said.at(-1)).toContain("could not book");
});
