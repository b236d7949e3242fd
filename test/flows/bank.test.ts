import { describe, expect, test } from "vitest";
import bank from "../../machines/bank/flow.ts";
import { signIn } from "../../machines/bank/sign-in.ts";
import { migrate } from "../../src/store/migrate.ts";
import { ENGINES, newDatabase } from "../support/databases.ts";
import { liveRun } from "../support/live-run.ts";

/** Databases hold these, so their scripts must never change. */
const RELEASED_CHECKSUMS = ["046c82589049", "9e63a6ac6915", "2247d35e7666"];

async function signedIn(db, id = "123456", pin = "4321") {
  const it = await liveRun(bank, db);
  await it.act("SUBMIT_ID", { id });
  await it.keyIn("SUBMIT_PIN", { pin });
  return it;
}

async function atTerms(db, amount) {
  const it = await signedIn(db);
  await it.act("SELECT_ACCOUNT", { account: "checking" });
  await it.act("SUBMIT_AMOUNT", { amount });
  await it.consent("CONFIRM");
  return it;
}

const lastLine = async (it) =>
  (await it.journal()).flatMap(({ commands }) => commands).findLast(({ kind }) => kind === "say").text;

describe.each(Object.keys(ENGINES))("bank on %s", (engine) => {
  test("two calls cannot spend the same money", async () => {
    const db = await newDatabase(engine);
    const calls = [await atTerms(db, "2000"), await atTerms(db, "2000")];
    const results = await Promise.all(calls.map((it) => it.consent("ACCEPT_TERMS")));
    expect(results.map(({ state }) => state).sort()).toEqual([
      "signedIn.anythingElse",
      "signedIn.transferred",
    ]);

    expect(await db.query("select from bank_holds")).toEqual([]);
    expect(await db.query("select cents from bank_balances where id = '123456-1'")).toEqual([
      { cents: 49_750 },
    ]);
    expect((await calls[0].tool("getTransactions")).result.slice(0, 2)).toEqual([
      { description: "transfer fee", amount: "$2.50", from: "checking" },
      { description: "transfer", amount: "$2,000.00", from: "checking" },
    ]);
  });

  test("a customer's wrong PINs add up across calls, and then not even the right one is compared", async () => {
    const db = await newDatabase(engine);
    const states = [];
    for (const pin of ["0001", "0002", "0003", "4321"])
      states.push((await signedIn(db, "123456", pin)).run.view.state);
    expect(states).toEqual(["awaitingId", "awaitingId", "lockedOut", "lockedOut"]);
    expect((await signedIn(db, "654321", "2580")).run.view.state).toBe("signedIn.selectingAccount");

    await db.query("update bank_pin_tries set last_try_at = now() - interval '16 minutes'");
    expect((await signedIn(db)).run.view.state).toBe("signedIn.selectingAccount");
    expect(await db.query("select from bank_pin_tries")).toEqual([]);
  });

  test("a database with bank's first two migrations keeps its money, and gains the count of tries", async () => {
    const db = await newDatabase(engine);
    await migrate(db, { name: "bank", migrations: bank.migrations.slice(0, 2) });
    const checksums = await db.query(
      "select left(checksum, 12) as start from ringfence_migrations order by owner, number",
    );
    expect(checksums.map(({ start }) => start)).toEqual(expect.arrayContaining(RELEASED_CHECKSUMS));
    await db.query(
      "insert into bank_ledger (account_id, cents, description) values ('654321-1', 1, 'interest')",
    );

    const it = await signedIn(db, "654321", "2580");
    expect((await it.tool("getAccounts")).result).toEqual([{ account: "checking", balance: "$80.01" }]);
  });

  test("twenty calls at once get three guesses, each counted before its comparison", async () => {
    const { db } = await liveRun(bank, await newDatabase(engine));
    const compared = [];
    const watched = {
      async query(sql, params) {
        if (sql.includes("pin_hash"))
          compared.push((await db.query("select tries from bank_pin_tries"))[0].tries);
        return db.query(sql, params);
      },
    };
    const guess = (_, at) =>
      signIn.run({ id: "123456", pin: {} }, { db: watched, open: () => String(1000 + at) });
    await Promise.all(Array.from({ length: 20 }, guess));
    expect(compared).toHaveLength(3);
    expect(Math.min(...compared)).toBeGreaterThanOrEqual(1);
  });
});

test("a number that is no customer's locks in the same way", async () => {
  const db = await newDatabase();
  const states = [];
  for (let count = 0; count < 3; count++) states.push((await signedIn(db, "999999")).run.view.state);
  expect(states).toEqual(["awaitingId", "awaitingId", "lockedOut"]);
});

test("a model can send neither a PIN nor a yes", async () => {
  const it = await liveRun(bank);
  await it.act("SUBMIT_ID", { id: "123456" });
  expect(await it.act("SUBMIT_PIN", { pin: "4321" })).toMatchObject({ reason: "not_allowed_here" });

  const other = await atTerms(it.db, "40");
  const evidence = { via: "keypad", key: "1", beganAt: 2, inReplyTo: "question" };
  const forged = await other.tool("take_action", { action: "ACCEPT_TERMS", evidence });
  expect(forged).toMatchObject({ success: false, reason: "needs_consent", state: "signedIn.terms" });
});

test("starting over forgets no wrong try, and keeps a customer signed in", async () => {
  const it = await signedIn(undefined, "123456", "0000");
  await it.act("call.start_over");
  expect(it.run.snapshot.context.wrongTries).toBe(1);

  const other = await atTerms(it.db, "40");
  expect((await other.act("call.start_over")).state).toBe("signedIn.selectingAccount");
  expect(other.run.snapshot.consents).toEqual([]);
});

test("the fee counts towards what the account must cover, to the cent", async () => {
  const it = await signedIn();
  await it.act("SELECT_ACCOUNT", { account: "checking" });
  expect((await it.act("SUBMIT_AMOUNT", { amount: "2497.51" })).state).toBe("signedIn.enteringAmount");
  expect(await lastLine(it)).toBe(
    "Your checking account holds $2,500.00, which does not cover that amount and the fee of $2.50.",
  );
  expect((await it.act("SUBMIT_AMOUNT", { amount: "2497.50" })).state).toBe("signedIn.confirming");
});

test("an unknown customer and a wrong PIN get the same answer, and the third miss locks the call out", async () => {
  const it = await signedIn(undefined, "999999", "4321");
  const unknown = await lastLine(it);
  await it.act("SUBMIT_ID", { id: "123456" });
  await it.keyIn("SUBMIT_PIN", { pin: "2580" });
  expect(await lastLine(it)).toBe(unknown);
  await it.act("SUBMIT_ID", { id: "123456" });
  expect(await it.keyIn("SUBMIT_PIN", { pin: "0000" })).toMatchObject({
    state: "lockedOut",
    availableActions: [],
    availableTools: [],
  });
});

test("a customer sees and spends only their own accounts", async () => {
  const it = await signedIn(undefined, "654321", "2580");
  expect((await it.tool("getAccounts")).result).toEqual([{ account: "checking", balance: "$80.00" }]);
  expect(await it.tool("getAccounts", { customerId: "123456" })).toMatchObject({
    success: false,
    reason: "invalid_params",
  });
  expect(await it.act("SELECT_ACCOUNT", { account: "savings" })).toMatchObject({
    success: false,
    reason: "guard_refused",
    hint: "You do not have that kind of account.",
  });
});

test("declining the fee sends nothing", async () => {
  const it = await atTerms(undefined, "40");
  expect((await it.act("CANCEL")).state).toBe("signedIn.anythingElse");
  expect(await it.db.query("select from bank_transfers")).toEqual([]);
});

describe("an order", () => {
  test("that is given before the PIN is held, and checked only once the caller is signed in", async () => {
    const it = await liveRun(bank);
    expect(
      await it.act("ORDER", { amount: "forty dollars and five cents", account: "savings" }),
    ).toMatchObject({
      success: true,
      state: "awaitingId",
    });
    await it.act("SUBMIT_ID", { id: "654321" });
    expect((await it.journal()).flatMap(({ commands }) => commands.map(({ kind }) => kind))).not.toContain(
      "start_effect",
    );

    expect((await it.keyIn("SUBMIT_PIN", { pin: "2580" })).state).toBe("signedIn.selectingAccount");
    expect(await lastLine(it)).toBe("You do not have that kind of account.");
    await it.act("SELECT_ACCOUNT", { account: "checking" });
    expect(it.run.view.say).toMatch(/^That is \$40.05 from checking/);
  });

  test("that is corrected at the terms needs both consents again", async () => {
    const it = await atTerms(undefined, "40");
    expect((await it.act("ORDER", { amount: "50" })).state).toBe("signedIn.confirming");
    expect(it.run.snapshot.consents).toEqual([]);
    await it.consent("CONFIRM");
    await it.consent("ACCEPT_TERMS");
    expect(await it.db.query("select amount_cents from bank_transfers")).toEqual([{ amount_cents: 5000 }]);
  });

  test("takes nothing from the one that was sent before it", async () => {
    const it = await atTerms(undefined, "40");
    await it.consent("ACCEPT_TERMS");
    expect((await it.act("ORDER", { account: "savings" })).state).toBe("signedIn.enteringAmount");
  });
});
