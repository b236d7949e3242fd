import { expect, test } from "vitest";
import { exactText } from "../../src/console/ui/exact-text.ts";
import { dollars, duration, percent } from "../../src/console/ui/format.ts";
import { changedLeaves, leavesOf } from "../../src/console/ui/leaves.ts";

test.each(["202E", "200B", "200D", "3164", "115F", "FFA0", "034F", "FE0F", "E0041", "0000", "D800"])(
  "U+%s is written out",
  (code) => {
    expect(exactText(`a${String.fromCodePoint(Number.parseInt(code, 16))}b`)).toBe(`a⟨U+${code}⟩b`);
  },
);

test.each(["Zoë\nسلام 你好", "❤️ 👩‍💻 👍🏽"])("%s is left as it is", (text) => {
  expect(exactText(text)).toBe(text);
});

test.each([
  [999.6, "1.0 s"],
  [9_960, "10 s"],
  [59_600, "1 min"],
  [61_000, "1 min 1 s"],
  [3_599_600, "1 h"],
  [90_000_000, "1 d 1 h"],
])("%d ms is %s", (ms, words) => {
  expect(duration(ms)).toBe(words);
});

test("a share or a sum is never rounded into none, all or the whole", () => {
  expect([percent(1, 1_000), percent(999, 1_000), percent(0, 0)]).toEqual(["<1%", ">99%", "0%"]);
  const sums = [0, 1, 2].map((unpriced) => dollars({ dollars: 0.01, responses: 2, unpriced }));
  expect(sums).toEqual(["$0.0100", "$0.0100+", "no price"]);
});

test("a key with a dot in it is not taken for a path", () => {
  expect(leavesOf({ a: { b: 1 }, "a.b": 2, c: [3], d: { 0: 4 }, e: [] })).toEqual([
    ["a.b", 1],
    ['["a.b"]', 2],
    ["c[0]", 3],
    ["d.0", 4],
    ["e", []],
  ]);
});

test("a change lists what is new, other or gone, even under a name that starts like another", () => {
  const before = { same: 1, list: [1, 2], order: { id: 1 }, orderId: 1, filled: {} };
  const after = { same: 1, list: [1], order: null, filled: { a: 1 } };
  expect(Object.fromEntries(changedLeaves(before, after))).toEqual({
    order: null,
    "filled.a": 1,
    "list[1]": null,
    orderId: null,
  });
});
