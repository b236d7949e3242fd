import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { listingOf } from "../../src/cli/listing.ts";
import { watchFlows } from "../../src/cli/watch-flows.ts";
import { WATCH_MS } from "../../src/host/watch-files.ts";
import { poll, unsound } from "../publishing/documents.ts";
import { node } from "../publishing/node.ts";
import { eventually } from "../support/rig.ts";
import { scratchFolder } from "../support/scratch.ts";

async function watching(more = {}) {
  const file = join(scratchFolder(), "poll.yaml");
  writeFileSync(file, JSON.stringify(poll("A?")));
  const listings = [{ ...(await listingOf(file)), ...more }];
  const it = await node(listings);
  for (const name of ["log", "error"]) vi.spyOn(console, name).mockReturnValue();
  const verdicts = vi.spyOn(it.server.reloader, "setProblem");
  onTestFinished(() => vi.restoreAllMocks());
  onTestFinished(watchFlows(it.server, listings));
  async function save(document) {
    writeFileSync(file, typeof document === "string" ? document : JSON.stringify(document));
    verdicts.mockClear();
    await it.clock.advance(2 * WATCH_MS);
    await eventually(() => verdicts.mock.calls.length > 0);
    const [{ version, watch }] = (await it.api("/catalog")).flows;
    return [version, watch.problem];
  }
  return { ...it, save };
}

test("each edit is published, and one that fails is shown until the next good save", async () => {
  const { save } = await watching();
  expect(await save(poll("B?"))).toEqual([2, null]);
  expect(await save("name: poll\nquestions: [")).toEqual([2, expect.stringMatching(/poll\.yaml:2/)]);
  expect(await save(unsound())).toEqual([2, expect.stringMatching(/not shown to be sound.*lost/s)]);
  expect(await save(poll("C?", { name: "quiz" }))).toEqual([2, expect.stringMatching(/name has changed/)]);
  expect(await save(poll("B?"))).toEqual([2, null]);
  expect(await save(poll("A?"))).toEqual([3, null]);
});

test("a save that changes nothing does not undo what has been published since", async () => {
  const { save, publish } = await watching();
  await publish(poll("Built?"));
  expect(await save(`# A comment\n${JSON.stringify(poll("A?"))}`)).toEqual([2, null]);
});

test("a shipped file's edits count only until something else is published under its name", async () => {
  const { save, publish } = await watching({ standIn: true });
  expect(await save(poll("B?"))).toEqual([2, null]);
  await publish(poll("Built?"));
  expect(await save(poll("C?"))).toEqual([3, expect.stringMatching(/ringfence publish .*poll\.yaml$/)]);
});
