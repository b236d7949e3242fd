import { effect } from "ringfence";

/** Where an order's refund stands. With `none` or `expired`, one can be asked for. */
export type Standing = "none" | "open" | "paid" | "denied" | "expired";

interface Order {
  customerId: string;
  item: string;
  cents: number;
  standing: Standing;
}

/** At one order across calls, and at any orders in one call. */
export const MAX_TRIES = 3;

function example(cents: number, standing: Standing = "none"): { locked: boolean; order: Order } {
  return { locked: false, order: { customerId: "c1", item: "kettle", cents, standing } };
}

export const findOrder = effect(
  ({ orderId, zip }: { orderId: string; zip: string }, { once }) =>
    once(async (tx) => {
      // Counted first and across calls, so that ringing again gains no guess. While locked, no row comes back.
      const [counted] = await tx.query(
        `insert into refund_tries as t values ($1, 1) on conflict (order_id) do update
       set tries = case when t.last_try_at < now() - $3::interval then 1 else t.tries + 1 end, last_try_at = now()
       where t.tries < $2 or t.last_try_at < now() - $3::interval returning tries`,
        [orderId, MAX_TRIES, "15 minutes"],
      );
      if (!counted) return { locked: true, order: null };
      const [order = null] = await tx.query<Order>(
        `select customer_id as "customerId", item, cents, coalesce(status, 'none') as standing
       from refund_orders left join refund_requests on order_id = id where id = $1 and zip = $2`,
        [orderId, zip],
      );
      if (order) await tx.query("delete from refund_tries where order_id = $1", [orderId]);
      return { locked: false, order };
    }),
  {
    outcomes: {
      justUnder50: example(49_99),
      just50: example(50_00),
      just200: example(200_00),
      justOver200: example(200_01),
      open: example(120_00, "open"),
      paid: example(120_00, "paid"),
      denied: example(120_00, "denied"),
      expired: example(120_00, "expired"),
      wrong: { locked: false, order: null },
      locked: { locked: true, order: null },
    },
  },
);

/** Gives `none` if the request is now this run's, and otherwise where another call's request stands. */
export const openRequest = effect(
  ({ orderId, reason }: { orderId: string; reason: string }, { once }) =>
    once(async (tx): Promise<Standing> => {
      const [ours] = await tx.query(
        `insert into refund_requests as r values ($1, $2, 'open') on conflict (order_id) do update
       set reason = $2, status = 'open' where r.status = 'expired' returning status`,
        [orderId, reason],
      );
      if (ours) return "none";
      const [other] = await tx.query<{ status: Standing }>(
        "select status from refund_requests where order_id = $1",
        [orderId],
      );
      return other?.status ?? "open";
    }),
  { outcomes: { opened: "none", openAlready: "open", paidAlready: "paid", deniedAlready: "denied" } },
);

export const closeRequest = effect((it: { orderId: string; status: "denied" | "expired" }, { once }) =>
  once((tx) =>
    tx.query("update refund_requests set status = $2 where order_id = $1 and status = 'open'", [
      it.orderId,
      it.status,
    ]),
  ),
);

export const payOut = effect((it: { orderId: string; cents: number; approvedBy: string }, { once }) =>
  once(async (tx) => {
    const payout = [it.orderId, it.cents, it.approvedBy || null];
    await tx.query("insert into refund_payouts values ($1, $2, $3)", payout);
    await tx.query("update refund_requests set status = 'paid' where order_id = $1", [it.orderId]);
  }),
);
