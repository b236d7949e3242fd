export const migrations: string[] = [
  `
  create table refund_orders (
    id text primary key,
    customer_id text not null,
    zip text not null,
    item text not null,
    cents bigint not null check (cents > 0)
  );
  -- The keys of these two tables allow one open request, and one payout ever, for an order.
  create table refund_requests (
    order_id text primary key references refund_orders,
    reason text not null,
    status text not null check (status in ('open', 'paid', 'denied', 'expired'))
  );
  create table refund_payouts (
    order_id text primary key references refund_orders,
    cents bigint not null check (cents > 0),
    -- Null for a refund that needed no approval.
    approved_by text,
    paid_at timestamptz not null default now()
  );
  -- For any number that has been tried, an order's or not, so that a lock does not tell which exist.
  create table refund_tries (
    order_id text primary key,
    tries integer not null,
    last_try_at timestamptz not null default now()
  );
  `,
  `
  insert into refund_orders values
    ('1234', 'customer-1', '94107', 'kettle', 2450),
    ('2345', 'customer-1', '94107', 'lamp', 12000),
    ('3456', 'customer-1', '94107', 'armchair', 64000),
    ('4567', 'customer-2', '60614', 'rug', 8500);
  `,
];
