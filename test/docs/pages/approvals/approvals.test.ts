import { readFileSync } from "node:fs";
import { scenario } from "ringfence/testing";
import { expect, test } from "vitest";
import { newDatabase } from "../../../support/databases.ts";
import { migrations } from "../machines/refund/tables.ts";
import twice from "./two-operators.ts";

test("one operator cannot approve twice", () => {
  const once = () => scenario(twice).approve({ operator: "day-manager" });
  expect(() => once().approve({ operator: "day-manager" })).toThrow("It needs someone else.");
  expect(once().approve({ operator: "night-manager" }).state).toBe("paying");
});

test("the SQL closes an open request", async () => {
  const db = await newDatabase();
  for (const script of migrations) await db.script(script);
  await db.query("insert into refund_requests values ('2345', 'damaged', 'open')");
  await db.query(readFileSync(`${import.meta.dirname}/reopen.sql`, "utf8"));
  expect(await db.query("select status from refund_requests")).toEqual([{ status: "expired" }]);
});
