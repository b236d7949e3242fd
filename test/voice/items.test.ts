import { expect, test } from "vitest";
import { Items, MAX_ITEMS } from "../../src/voice/openai/items.ts";

test.each([0, 1, 16, 17, 100])(
  "after %i turns, each item is known and is taken once, newest first",
  (turns) => {
    const items = new Items();
    const ids = Array.from({ length: turns }, (_, at) => {
      const [theirs, ours] = [`item_"${at}`, items.newId()];
      for (const id of [ours, theirs]) items.added(id);
      return [ours, theirs];
    }).flat();
    for (const id of ids.slice(0, 2)) items.added(id);
    expect([ids.filter((id) => !items.has(id)), items.has("item_")]).toEqual([[], false]);
    expect(items.takeAll()).toEqual(ids.toReversed());
    expect([ids.filter((id) => items.has(id)), items.takeAll()]).toEqual([[], []]);
  },
);

test("one item can be taken from among the packed ones", () => {
  const items = new Items();
  const ids = Array.from({ length: 70 }, () => items.newId());
  expect([items.take(ids[3]), items.take(ids[3])]).toEqual([true, false]);
  expect(items.takeAll()).toEqual(ids.toSpliced(3, 1).toReversed());
});

test("a conversation's items are bounded", () => {
  const items = new Items();
  for (let at = 0; at < MAX_ITEMS; at++) items.added(`item_${at}`);
  expect(() => items.added("item_last")).toThrow("over 10000 items");
});
