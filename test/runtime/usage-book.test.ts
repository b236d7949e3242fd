import { expect, test } from "vitest";
import { MAX_WAITING_ROWS, UsageBook } from "../../src/runtime/usage-book.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { capturedLog } from "../support/live-run.ts";

/** A book whose database answers nothing until it is let. */
function stalled() {
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  const batches = [];
  const db = {
    async query(_, [rows]) {
      asked.resolve();
      await answer.promise;
      batches.push(JSON.parse(rows).map(({ id }) => id));
    },
  };
  const { log, lines } = capturedLog();
  const book = new UsageBook({ db, clock: new FakeClock(), log, track() {} });
  const add = (ids) => {
    for (const id of ids) book.add({ id, runId: "run" });
  };
  return { book, add, batches, lines, asked: asked.promise, answer: answer.resolve };
}

const upTo = (count) => [...Array(count).keys()];

test("a burst of rows at closing waits behind a slow batch, and is all stored", async () => {
  const { book, add, batches, lines, asked, answer } = stalled();
  book.close();
  add(["first"]);
  await asked;
  add(upTo(200));
  answer();
  await book.stored();
  expect([batches, lines]).toEqual([[["first"], upTo(200)], []]);
});

test("rows past the bound are dropped with one warning, and the rest are kept", async () => {
  const { book, add, batches, lines, answer } = stalled();
  add(upTo(MAX_WAITING_ROWS + 5));
  answer();
  await book.stored();
  expect(batches.flat()).toEqual(upTo(MAX_WAITING_ROWS));
  expect(lines).toEqual([expect.stringContaining("will have a gap")]);
});
