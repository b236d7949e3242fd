import { DeclinedError, effect, formatMoney, saga } from "ringfence";

const FEE_CENTS = 250;
const LIMIT_CENTS = 500_000;
const IN_TIME = { timeoutMs: 10_000 };

interface Order {
  customerId: string;
  account: string;
  amountCents: number;
}

interface Funds {
  id: string;
  cents: number;
}

const FUNDS = `
  select id, (cents - (select coalesce(sum(h.cents), 0) from bank_holds h where h.account_id = b.id))::bigint as cents
  from bank_balances b where customer_id = $1 and kind = $2`;

/** Both sides in one statement. It takes the transfer, from, to, cents and description. */
const BOOK = `
  insert into bank_ledger (transfer_id, account_id, cents, description)
  values ($1, $2, -$4::bigint, $5), ($1, $3, $4, $5)`;

const RELEASE = "delete from bank_holds where id = $1";

/** Why the order cannot be carried out, in words for the caller, or "". */
function objection(order: Order, feeCents: number, funds: Funds | undefined): string {
  if (!funds) return `You have no ${order.account} account.`;
  if (order.amountCents > LIMIT_CENTS) return `The limit for one transfer is ${formatMoney(LIMIT_CENTS)}.`;
  if (order.amountCents + feeCents <= funds.cents) return "";
  return `Your ${order.account} account holds ${formatMoney(funds.cents)}, which does not cover that amount and the fee of ${formatMoney(feeCents)}.`;
}

export const checkEligibility = effect(
  async (order: Order, { db }) => {
    const [funds] = await db.query<Funds>(FUNDS, [order.customerId, order.account]);
    return { feeCents: FEE_CENTS, objection: objection(order, FEE_CENTS, funds) };
  },
  {
    readOnly: true,
    outcomes: {
      eligible: { feeCents: FEE_CENTS, objection: "" },
      refused: { feeCents: FEE_CENTS, objection: "Your account does not cover that amount." },
    },
  },
);

export const transfer = saga<Order & { feeCents: number }>(IN_TIME)
  .step(
    "hold",
    (order, { once }) =>
      once(async (tx) => {
        const owner = [order.customerId, order.account];
        // Another call may have spent the money since eligibility was checked, so check again under a lock.
        await tx.query(
          "select from bank_accounts where customer_id = $1 and kind = $2 for no key update",
          owner,
        );
        const [funds] = await tx.query<Funds>(FUNDS, owner);
        const refused = objection(order, order.feeCents, funds);
        if (refused) throw new DeclinedError(refused);
        const [held] = await tx.query<{ id: number }>(
          "insert into bank_holds (account_id, cents) values ($1, $2) returning id",
          [funds?.id, order.amountCents + order.feeCents],
        );
        return { id: held?.id, accountId: funds?.id };
      }),
    ({ hold }, { once }) => once((tx) => tx.query(RELEASE, [hold.id])),
  )
  .step(
    "send",
    effect(
      ({ hold, amountCents, feeCents }, { once, key }) =>
        once(async (tx) => {
          // A node on version 2 knows nothing of holds, and may have spent the money.
          await tx.query("select from bank_accounts where id = $1 for no key update", [hold.accountId]);
          const covered = await tx.query("select from bank_balances where id = $1 and cents >= $2", [
            hold.accountId,
            amountCents + feeCents,
          ]);
          if (covered.length === 0) throw new DeclinedError("Your account no longer covers it.");
          const [sent] = await tx.query<{ id: number }>(
            `insert into bank_transfers (effect_key, account_id, amount_cents, fee_cents)
           values ($1, $2, $3, $4) returning id`,
            [key, hold.accountId, amountCents, feeCents],
          );
          await tx.query(BOOK, [sent?.id, hold.accountId, "outgoing", amountCents, "transfer"]);
          await tx.query("update bank_holds set cents = cents - $2 where id = $1", [hold.id, amountCents]);
          return { reference: String(sent?.id) };
        }),
      { ...IN_TIME, outcomes: { sent: { reference: "1001" } } },
    ),
    ({ hold, send, amountCents }, { once }) =>
      once(async (tx) => {
        await tx.query("update bank_transfers set recalled = true where id = $1", [send.reference]);
        await tx.query(BOOK, [send.reference, "outgoing", hold.accountId, amountCents, "transfer recalled"]);
      }),
  )
  .step("chargeFee", ({ hold, send, feeCents }, { once }) =>
    once(async (tx) => {
      await tx.query(BOOK, [send.reference, hold.accountId, "fees", feeCents, "transfer fee"]);
      await tx.query(RELEASE, [hold.id]);
    }),
  );
