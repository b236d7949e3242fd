import { expect, test } from "vitest";
import { migrate } from "../../src/store/migrate.ts";
import { newDatabase } from "../support/databases.ts";

/** A database that has run a migration refuses a changed one. So add to this list, and never edit it. */
const CHECKSUMS = [
  "2247d35e7666",
  "a051074ca5e5",
  "5662059c2924",
  "da7ee703481a",
  "191a0db28ef0",
  "7a544f2852d0",
  "2c3857113651",
  "195eeaabfb23",
];

test("each of Ringfence's own migrations is as it was when databases first ran it", async () => {
  const db = await newDatabase();
  await migrate(db);
  const rows = await db.query("select left(checksum, 12) as start from ringfence_migrations order by number");
  expect(rows.map(({ start }) => start)).toEqual(CHECKSUMS);
});
