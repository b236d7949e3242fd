import { expect, test, vi } from "vitest";
import { fileSource } from "../../src/cli/export-file.ts";
import { recordsOf } from "../../src/store/run-source.ts";
import { fixture } from "../replay/site.ts";
import { ringfence } from "../support/command.ts";

vi.setConfig({ testTimeout: 180_000 });

// A stored document is compiled afresh at every start, so a change to the compiler can change its runs.
test("stored documents compile to the flows that their runs were made on", async () => {
  const file = fixture("definitions-1/runs.jsonl");
  const runs = await Array.fromAsync(recordsOf(fileSource(file), {}));
  expect(runs.map(({ flow }) => flow).sort()).toEqual(["donate", "visit", "visit"]);
  for (const { id, flow, seq } of runs) {
    const document = fixture(`definitions-1/${flow}.json`);
    const { code, stdout } = await ringfence(["replay", id, "--from", file, "--flow", document, "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { checked: seq, unhashed: 0 }]);
  }
});
