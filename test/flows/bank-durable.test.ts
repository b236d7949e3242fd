import { describe, expect, test } from "vitest";
import bank3 from "../../machines/bank/earlier/3.ts";
import bank from "../../machines/bank/flow.ts";
import { ENGINES } from "../support/databases.ts";
import { pureRun } from "../support/pure-run.ts";
import { act, hangUp, runtimes } from "../support/runtimes.ts";

/** One call on a node. Each turn waits for the effects that it starts. */
async function ring(node, id = "123456", pin = "4321") {
  await node.clock.advance(1);
  const { run } = await node.start({ from: "+15555550142" });
  const said = [];
  run.subscribe(({ commands }) =>
    said.push(...commands.flatMap(({ kind, text }) => (kind === "say" ? text : []))),
  );
  const turn = (action, params) => act(run, action, params).finally(node.quiet);
  const envelope = () => ({ id: crypto.randomUUID(), reason: "", correlationId: "", turn: run.view.turn });
  async function hear() {
    const { text, digest } = run.view.readBack;
    const played = [{ text, startedAt: 0, endedAt: 1 }];
    await run.send({ kind: "heard", source: "carrier", digest, played, ...envelope() });
  }
  function agree(action) {
    const evidence = { via: "keypad", key: "1", beganAt: 2, inReplyTo: "question" };
    return run.send({ kind: "action", source: "keypad", action, params: {}, evidence, ...envelope() });
  }
  async function toTerms(amount = "40") {
    await turn("SELECT_ACCOUNT", { account: "checking" });
    await turn("SUBMIT_AMOUNT", { amount });
    await hear();
    await agree("CONFIRM");
    await hear();
  }
  await turn("SUBMIT_ID", { id });
  if (pin) await turn("SUBMIT_PIN", { pin: run.secrets.conceal(pin) });
  return { run, said, turn, hear, agree, toTerms, accept: () => agree("ACCEPT_TERMS").finally(node.quiet) };
}

async function books(db) {
  const [row] = await db.query(`select
    (select cents from bank_balances where id = '123456-1') as checking,
    (select sum(cents)::bigint from bank_ledger) as total,
    (select coalesce(sum(cents), 0)::bigint from bank_holds) as held,
    (select count(*) from bank_transfers where not recalled) as sent,
    (select count(*) from bank_transfers where recalled) as recalled`);
  return row;
}

const UNTOUCHED = { checking: 250_000, total: 0, held: 0, sent: 0, recalled: 0 };
const forbid = (db, description) =>
  db.query(
    `alter table bank_ledger add constraint forbidden check (description <> '${description}') not valid`,
  );

describe.each(Object.keys(ENGINES))("on %s", (engine) => {
  test.each([
    ["transfer", 0],
    ["transfer fee", 1],
  ])("a transfer whose %s rows cannot be booked is undone, and the caller told", async (rows, recalled) => {
    const { db, node } = await runtimes(bank, engine);
    await forbid(db, rows);
    const call = await ring(node());
    await call.toTerms();
    await call.accept();
    expect(await books(db)).toEqual({ ...UNTOUCHED, recalled });
    expect(call.said.at(-1)).toBe("That transfer did not go through, and it has cost you nothing.");
  });
});

test.each([
  ["finished", 13, (count) => ({ checking: 250_000 - 4_250 * count, sent: count })],
  ["undone", 21, (count) => ({ recalled: count })],
])(
  "a transfer is %s whichever commit its node dies at, with the ledger balanced",
  async (how, boundaries, after) => {
    const { db, node, jobs } = await runtimes(bank);
    if (how === "undone") await forbid(db, "transfer fee");
    for (let count = 1; count <= boundaries; count++) {
      const first = node();
      const call = await ring(first);
      await call.toTerms();
      first.killAt(count + 1);
      await call.accept().catch(() => {});
      expect([first.dead, (await books(db)).total]).toEqual([true, 0]);
      await node().recover();
      expect([await books(db), await jobs()]).toEqual([{ ...UNTOUCHED, ...after(count) }, []]);
    }
  },
);

/** Its node dies with the money held, and not yet sent. */
async function stuck(node, amount) {
  const call = await ring(node);
  await call.toTerms(amount);
  node.killAt(4);
  await call.accept();
}

test("money that is held cannot be spent by another call, which is told why", async () => {
  const { db, node } = await runtimes(bank);
  const other = await ring(node());
  await other.toTerms("2000");
  await stuck(node(), "2000");
  await other.accept();
  expect(other.said.at(-1)).toMatch(/^Nothing has been sent\. Your checking account holds \$497\.50,/);
  expect(await books(db)).toEqual({ ...UNTOUCHED, held: 200_250 });
});

test("held money that an older version has spent is not sent too", async () => {
  const { db, node } = await runtimes(bank);
  await stuck(node(), "2000");
  await db.query(
    "insert into bank_ledger (account_id, cents, description) values ('123456-1', -200000, ''), ('outgoing', 200000, '')",
  );
  await node().recover();
  expect(await books(db)).toEqual({ ...UNTOUCHED, checking: 50_000 });
});

test("a PIN that went with its node is asked for again, and is no wrong try", async () => {
  const { node, stored } = await runtimes(bank);
  const first = node();
  const call = await ring(first, "123456", null);
  first.killAt(2);
  await call.turn("SUBMIT_PIN", { pin: call.run.secrets.conceal("4321") }).catch(() => {});
  await node().recover();
  expect(await stored(call.run)).toMatchObject({
    state: "awaitingPin",
    snapshot: { context: { wrongTries: 0 } },
  });
});

test.each([
  ["selectingAccount", 4000, {}],
  ["enteringAmount", 4000, { account: "savings" }],
  ["offeringResume", 0, { account: "savings" }],
  ["terms", 4000, { account: "savings", amount: 4000 }],
  ["transferred", 4000, {}],
])(
  "a run of version 3 in %s keeps the order that was being given, and goes on",
  (state, amountCents, order) => {
    const run = pureRun(bank3);
    const known = { customerId: "123456", accounts: ["savings"], account: "savings", amountCents };
    Object.assign(run.snapshot, {
      value: { signedIn: state },
      context: { ...run.snapshot.context, ...known },
    });
    const next = pureRun(bank);
    next.last = run.last;
    next.send({ kind: "upgrade", from: 3, to: 4 });
    expect([next.state, next.snapshot.context.order]).toEqual([`signedIn.${state}`, order]);
    next.act("ORDER", { amount: "5" });
    expect(next.state).toBe(order.account ? "signedIn.checkingEligibility" : "signedIn.selectingAccount");
  },
);

test("a run of version 2 is taken over, and knows that its transfer was sent", () => {
  const run = pureRun(bank);
  const { outcome: _, news: __, ...context } = { ...run.snapshot.context, customerId: "123456" };
  Object.assign(run.snapshot, { value: { signedIn: "transferred" }, context });
  run.send({ kind: "upgrade", from: 2, to: 4 });
  expect(run.snapshot.context).toEqual({ ...context, outcome: "sent", news: "" });
  expect([run.state, run.snapshot.identities]).toEqual(["signedIn.transferred", ["123456"]]);
});

describe("a caller who rings back", () => {
  async function afterDrop(before) {
    const all = await runtimes(bank);
    const node = all.node();
    const call = await ring(node);
    await before(call, all);
    await hangUp(call.run);
    return { ...all, again: (...who) => ring(node, ...who) };
  }
  const atTerms = (call) => call.toTerms();

  test("may resume a transfer, and must give both consents again", async () => {
    const { db, again } = await afterDrop(atTerms);
    const call = await again();
    expect(call.said.at(-1)).toBe(
      "On your last call you began a transfer of $40.00 from checking. It has not been sent.",
    );
    await call.turn("RESUME");
    expect([call.run.view.state, call.run.snapshot.consents]).toEqual(["signedIn.confirming", []]);
    await call.hear();
    await call.agree("CONFIRM");
    await call.hear();
    await call.accept();
    expect(await books(db)).toMatchObject({ checking: 245_750, sent: 1 });
  });

  test("has the amount checked again", async () => {
    const { db, again } = await afterDrop(atTerms);
    await db.query("update bank_ledger set cents = 100 where account_id = '123456-1'");
    const call = await again();
    await call.turn("RESUME");
    expect([call.run.view.state, call.said.at(-1)]).toEqual([
      "signedIn.enteringAmount",
      expect.stringContaining("holds $1.00"),
    ]);
  });

  test("is not offered an amount that was sent before they began another transfer", async () => {
    const { again } = await afterDrop(async (call) => {
      await call.toTerms();
      await call.accept();
      await call.turn("NEW_TRANSFER");
      await call.turn("SELECT_ACCOUNT", { account: "savings" });
    });
    await hangUp((await again()).run);
    const call = await again();
    expect(call.said.at(-1)).toBe(
      "On your last call you began a transfer from savings. It has not been sent.",
    );
    await call.turn("RESUME");
    expect(call.run.view.prompt).toBe("How much would you like to send from savings?");
  });

  test.each([
    ["sent", "nothing", "Your last transfer of $40.00 from checking was sent. Its reference is 1 0 0 1."],
    [
      "undone",
      "transfer fee",
      "Your last transfer of $40.00 from checking did not go through, and it has cost you nothing.",
    ],
  ])(
    "is told that a transfer during which they hung up was %s, also after a second drop",
    async (_, rows, news) => {
      const { db, node } = await runtimes(bank);
      const only = node();
      await forbid(db, rows);
      const first = await ring(only);
      await first.toTerms();
      await Promise.all([first.accept(), hangUp(first.run)]);
      for (const call of [await ring(only), await ring(only)])
        expect([call.said.at(-1), call.run.view.state]).toEqual([news, "signedIn.selectingAccount"]);
    },
  );

  test("is told not to repeat a transfer that is still under way, and is not offered it", async () => {
    const { node } = await runtimes(bank);
    await stuck(node());
    const call = await ring(node());
    expect(call.said.at(-1)).toBe(
      "I have your transfer of $40.00 from checking, but cannot yet confirm it. Please do not send it again.",
    );
    expect((await call.turn("RESUME")).verdict.reason).toBe("not_allowed_here");
  });

  test("is told how a transfer ended, although a call in between was told that it was under way", async () => {
    const { db, node } = await runtimes(bank);
    await forbid(db, "transfer fee");
    await stuck(node());
    const other = node();
    const between = await ring(other);
    await other.recover();
    await hangUp(between.run);
    expect((await ring(other)).said.at(-1)).toMatch(/did not go through/);
  });

  test("is not offered a transfer that is open on another line, and later learns that it was sent", async () => {
    const only = (await runtimes(bank)).node();
    const first = await ring(only);
    await first.toTerms();
    const second = await ring(only);
    expect(second.said).toEqual(["Thank you."]);
    await first.accept();
    for (const { run } of [first, second]) await hangUp(run);
    expect((await ring(only)).said.at(-1)).toMatch(/was sent/);
  });

  test("on two lines is offered a dropped call's transfer on only one", async () => {
    const { again } = await afterDrop(atTerms);
    const states = [await again(), await again()].map(({ run }) => run.view.state);
    expect(states).toEqual(["signedIn.offeringResume", "signedIn.selectingAccount"]);
  });

  test("is not offered a transfer that they declined", async () => {
    const { again } = await afterDrop((call) => call.toTerms().then(() => call.turn("CANCEL")));
    expect((await again()).said).toEqual(["Thank you."]);
  });

  test.each([
    ["with no PIN", ["123456", null]],
    ["with a wrong PIN", ["123456", "0000"]],
    ["as another customer", ["654321", "2580"]],
  ])("from the same phone %s learns nothing, and takes nothing from the customer", async (_, who) => {
    const { again, journal, stored } = await afterDrop((call) => call.toTerms("47.11"));
    const { run } = await again(...who);
    expect(JSON.stringify([await journal(run), await stored(run)])).not.toMatch(/47\.11|:4711\b|"earlier"/);
    expect((await again()).run.view.state).toBe("signedIn.offeringResume");
  });
});
