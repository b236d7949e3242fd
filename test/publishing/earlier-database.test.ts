import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fileSource } from "../../src/cli/export-file.ts";
import { systemClock } from "../../src/host/clock.ts";
import { Dials } from "../../src/runtime/dials.ts";
import { answersOf } from "../../src/server/definitions/answers.ts";
import { definitionsIn } from "../../src/store/definition-source.ts";
import runsAndJournal from "../../src/store/migrations/001-runs-and-journal.ts";
import durableRuns from "../../src/store/migrations/002-durable-runs.ts";
import operators from "../../src/store/migrations/003-operators.ts";
import dials from "../../src/store/migrations/004-dials.ts";
import { readOnly } from "../../src/store/read-only.ts";
import { databaseSource, recordsOf } from "../../src/store/run-source.ts";
import trip2 from "../fixtures/format-2/trip-2.ts";
import { fixture } from "../replay/site.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { listing, poll } from "./documents.ts";
import { node } from "./node.ts";

/** As the last release without definitions wrote them. */
const CHECKSUMS = [
  "2247d35e7666ea18a8c95908076f04c9db4487ca2acdf1c0074abd9d8087c142",
  "a051074ca5e5fe0565760c16305c8f831a7b5bdfd6c48ba360c223e985265d11",
  "5662059c2924b4b9aa0f9331b940033ffa7222bdb14548fede3f17b39cfdea93",
  "da7ee703481a2a4425d4944e70f0a9d10e66105851f3af8068b6fbce8337765d",
];

const ORDER = `insert into ringfence_dials (id, flow, input, carrier, call_from, call_to, due_at)
  values ($1, 'trip', '{}', 'twilio', '+15555550100', '+15555550142', '2100-01-01')`;

test.each(Object.keys(ENGINES))("a database from before definitions opens whole on %s", async (engine) => {
  const db = await newDatabase(engine);
  await db.script(`${runsAndJournal}${durableRuns}
    create table ringfence_migrations (owner text, number integer, checksum text, applied_at timestamptz default now());
    ${readFileSync(fixture("format-2/rows.sql"), "utf8")};${operators}${dials}`);
  for (const [at, checksum] of CHECKSUMS.entries())
    await db.query("insert into ringfence_migrations values ('ringfence', $1, $2)", [at + 1, checksum]);
  const ringing = randomUUID();
  await db.query(ORDER, [ringing]);

  const reading = await readOnly(db, systemClock);
  expect(await definitionsIn(reading).versions()).toEqual({ flows: [], next: null });
  expect(await answersOf(reading, "trip")).toBeUndefined();

  const it = await node([{ flow: trip2, number: "+15555550100" }, ...listing(poll())], { db });
  const all = (source) => Array.fromAsync(recordsOf(source, {}));
  expect(await all(databaseSource(db))).toMatchObject(await all(fileSource(fixture("format-2/runs.jsonl"))));
  expect(await it.stored()).toEqual([[1, "serve"]]);
  // A node of that release may still be running, and placing calls.
  await db.query(ORDER, [randomUUID()]);
  expect((await new Dials(it.server.runtime).answered(ringing, "CA1")).flow).toBe(trip2);
});
