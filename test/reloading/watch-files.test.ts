import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stampOf, WATCH_MS, watchFiles } from "../../src/host/watch-files.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { scratchFolder } from "../support/scratch.ts";

function watching(work = async () => {}) {
  const [clock, file, signals] = [new FakeClock(), join(scratchFolder(), "flow.ts"), []];
  writeFileSync(file, "1");
  const files = new Map([[file, stampOf(file)]]);
  const stop = watchFiles(
    clock,
    () => files,
    async (signal) => signals.push(signal) && work(),
  );
  return { clock, file, files, signals, stop, looks: (count) => clock.advance(count * WATCH_MS) };
}

test("a save by rename, a removal and a return are each one change", async () => {
  const { file, signals, looks } = watching();
  await looks(5);
  expect(signals).toEqual([]);
  writeFileSync(`${file}~`, "2");
  const edits = [() => renameSync(`${file}~`, file), () => rmSync(file), () => writeFileSync(file, "3")];
  for (const [done, edit] of edits.entries()) {
    edit();
    await looks(5);
    expect(signals).toHaveLength(done + 1);
  }
});

test("a truncation and the saves that follow it are one change, once they have stopped", async () => {
  const { file, signals, looks } = watching();
  for (const text of ["", "22", "333"]) {
    writeFileSync(file, text);
    await looks(1);
  }
  expect(signals).toEqual([]);
  await looks(5);
  expect(signals).toHaveLength(1);
});

test("a save during a reload aborts it, and has its turn after it", async () => {
  const first = Promise.withResolvers();
  const { file, signals, looks, stop, clock } = watching(() => first.promise);
  for (const text of ["22", "333"]) {
    writeFileSync(file, text);
    await looks(5);
  }
  expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
  first.resolve();
  await looks(5);
  stop();
  expect([signals.length, clock.pending]).toEqual([2, 0]);
});

test("a file that joins is a change only if it has been edited since it was read", async () => {
  const { file, files, signals, looks } = watching();
  files.set(`${file}.a`, stampOf(`${file}.a`));
  await looks(5);
  expect(signals).toEqual([]);
  files.set(`${file}.b`, stampOf(`${file}.b`));
  writeFileSync(`${file}.b`, "");
  await looks(5);
  expect(signals).toHaveLength(1);
});
