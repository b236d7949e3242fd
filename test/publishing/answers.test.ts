import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { asText, wordsAsText } from "../../src/runtime/spreadsheet.ts";
import { answersOf } from "../../src/server/definitions/answers.ts";
import { MAX_PAGE } from "../../src/store/run-source.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { errand, listing, poll, registry } from "./documents.ts";
import { node } from "./node.ts";

const [TEA, WHY, LAST] = ["q1: Do you drink tea?", "q2: Why tea?", "q3: Milk or sugar?"];

const saying = (answer) => ["Q1_C1", ["Q2_ANSWER", { answer }], "Q3_C1"];

async function rowsOf(it) {
  const bytes = Buffer.from(await (await it.request("/flows/poll/answers")).arrayBuffer());
  return parse(bytes, { bom: true, columns: true });
}

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test("a skipped question, a call that ended early and a live one are told apart", async () => {
    const it = await node(listing(poll()), { db: await newDatabase(engine) });
    const whole = await it.run(saying("It is warm"));
    await it.run(["Q1_C2", "Q3_C2"]);
    await it.run(["Q1_C1", "Q2_SKIP", "Q3_C2"]);
    await it.run(["Q1_C2"]);
    await it.run(["Q1_C1"]);
    await it.run([], { stays: true });
    const rows = await rowsOf(it);
    expect(Object.keys(rows[0]).slice(0, 3)).toEqual(["run_id", "version", "started_at"]);
    expect(rows[0]).toMatchObject({ run_id: whole, version: "1", started_at: "2030-01-01T00:00:00.001Z" });
    expect(
      rows.map((row) => ["status", "stopped_at", "skipped", TEA, WHY, LAST].map((it) => row[it])),
    ).toEqual([
      ["completed", "", "", "Yes", "It is warm", "First"],
      ["completed", "", "q2", "No", "", "Second"],
      ["completed", "", "q2", "Yes", "", "Second"],
      ["unfinished", "q3", "q2", "No", "", ""],
      ["unfinished", "q2", "", "Yes", "", ""],
      ["in_progress", "q1", "", "", "", ""],
    ]);
  });
});

test("a caller's text reads back whole, and none of it as a formula or a number", async () => {
  const it = await node(listing(poll()));
  const plain = ['Milk, "two" sugars', "Té con limón 🍵", "2 cups a day"];
  const guarded = ['=HYPERLINK("http://localhost","x")', "@SUM(A1)", "+15555550142", "00123"];
  for (const text of [...plain, ...guarded]) await it.run(saying(text));
  // A value type may tidy these, and the export must not count on that.
  const raw = ["one\r\ntwo\nthree", "  =1+1", "bell\u0007 nul\u0000 half\ud83c"];
  for (const text of raw) {
    const id = await it.run(saying("PLACE"));
    await it.db.query(
      "update ringfence_runs set snapshot = replace(snapshot::text, $2, $3)::json where id = $1",
      [id, '"PLACE"', JSON.stringify(text)],
    );
  }
  expect((await rowsOf(it)).map((row) => row[WHY])).toEqual([
    ...plain,
    ...guarded.map((text) => `'${text}`),
    raw[0],
    "'  =1+1",
    "bell  nul  half\ufffd",
  ]);

  const response = await it.request("/flows/poll/answers");
  expect(response.headers.get("content-type")).toBe("text/csv; charset=utf-8");
  expect([...new Uint8Array(await response.arrayBuffer()).subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
});

describe("a cell", () => {
  const signs = [..."=+-@＝＋－＠"].flatMap((sign) =>
    ["", "  ", "\u3000", "\u200b", "\n"].map((it) => `${it}${sign}cmd`),
  );
  const values = [
    "007",
    "(555) 555-0142",
    "1e5",
    "１２３",
    "3/4",
    "50%",
    "$5",
    "March 5",
    "2 PM",
    "TRUE",
    "#N/A",
  ];

  test("that a spreadsheet would run or convert starts with a quote mark", () => {
    const all = [...signs, "\tcmd", "\rcmd", ...values];
    expect(all.filter((text) => !wordsAsText(text).startsWith("'"))).toEqual([]);
  });

  test("has no formula after a semicolon or a line's end, where some spreadsheets start another", () => {
    expect(["a;=b", "a\n@b", "a\t+b"].map(wordsAsText)).toEqual(["a;'=b", "a\n'@b", "a\t'+b"]);
  });

  test("with an id that happens to look like a time is left alone", () => {
    const id = "12a45678-1234-4123-a123-123456789012";
    expect(asText(id)).toBe(id);
  });
});

test("a question that differs between versions has a column for each wording", async () => {
  const it = await node(listing(poll()));
  await it.run(saying("Habit"));
  const [tea, , last] = poll().questions;
  await it.publish(poll("", { questions: [tea, last], rules: [] }));
  await it.run(["Q1_C2", "Q2_C2"]);
  const moved = "q2: Milk or sugar?";
  const rows = await rowsOf(it);
  expect(Object.keys(rows[0]).slice(6)).toEqual([TEA, moved, WHY, LAST]);
  expect(rows).toMatchObject([
    { version: "1", skipped: "", [TEA]: "Yes", [moved]: "", [WHY]: "Habit", [LAST]: "First" },
    { version: "2", skipped: "", [TEA]: "No", [moved]: "Second", [WHY]: "", [LAST]: "" },
  ]);
});

test("the answer to a question that asks for a number is a number", async () => {
  const questions = [{ text: "How many cups?", number: { min: 0, max: 20 } }];
  const it = await node(listing(poll("", { questions, rules: [] })));
  await it.run([["Q1_ANSWER", { answer: 0 }]]);
  expect(await (await it.request("/flows/poll/answers")).text()).toMatch(/"completed","","",0\r\n$/);
});

test("erased runs and forks have no row", async () => {
  const it = await node(listing(poll()));
  const kept = await it.run(saying("Kept"));
  await it.run(saying("Private"), { from: "+15555550199" });
  expect((await it.api(`/runs/${kept}/fork`, { to: 2 })).code).toBe(201);
  await it.api("/runs/erase", { number: "+15555550199", confirm: true });
  expect(await rowsOf(it)).toMatchObject([{ run_id: kept }]);
});

test("runs are read a page at a time, and each comes once although all began together", async () => {
  const it = await node(listing(poll()));
  await it.run(saying("Copied"));
  await it.db.script(`
    create temporary table copies as select runs.* from ringfence_runs runs, generate_series(1, ${2 * MAX_PAGE});
    update copies set id = gen_random_uuid(), call_id = gen_random_uuid();
    insert into ringfence_runs select * from copies`);
  const pieces = await Array.fromAsync(await answersOf(it.db, "poll"));
  const ids = parse(pieces.join(""), { bom: true, columns: true }).map((row) => row.run_id);
  expect([pieces.length, ids.length, new Set(ids).size]).toEqual([4, 2 * MAX_PAGE + 1, 2 * MAX_PAGE + 1]);
});

test("a survey with no runs has its headings, and what is no survey has no answers", async () => {
  const it = await node(listing(errand("one"), registry()));
  await it.publish(poll());
  expect(parse(await (await it.request("/flows/poll/answers")).text())).toMatchObject([
    { 6: TEA, length: 9 },
  ]);
  for (const name of ["errand", "bank"]) expect((await it.api(`/flows/${name}/answers`)).code).toBe(404);
});
