import { expect, test } from "vitest";
import { Playback, TEN_MINUTES } from "../../src/testing/carriers/playback.ts";
import { Tape } from "../../src/testing/strict/bounded.ts";
import { VendorSchemas } from "../../src/testing/strict/schemas.ts";
import { Watch } from "../../src/testing/strict/watch.ts";

test("a wait that runs out says what it awaited, and lists the violations", async () => {
  const watch = new Watch(1);
  watch.violation("A bad frame.");
  await expect(watch.until(() => false, "the greeting")).rejects.toThrow(/the greeting.*\n- A bad frame/);
});

test("closing a double fails the waits that are left", async () => {
  const watch = new Watch();
  const wait = watch.until(() => false, "the greeting");
  watch.close();
  await expect(wait).rejects.toThrow("closed while waiting for the greeting");
});

test("a tape keeps only the latest audio", () => {
  const tape = new Tape(3);
  for (const byte of [1, 2, 3]) tape.append(Uint8Array.of(byte, byte));
  expect(tape.read()).toEqual(Uint8Array.of(2, 3, 3));
});

test("playback takes no more than ten minutes", () => {
  const playback = new Playback();
  expect(playback.add(new Uint8Array(TEN_MINUTES))).toBe(true);
  expect(playback.add(new Uint8Array(1))).toBe(false);
});

test("missing schemas say how to make them", () => {
  expect(() => new VendorSchemas("absent").load()).toThrow("Run scripts/build");
});
