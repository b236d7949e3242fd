export const migrations: string[] = [
  `
  create table bank_customers (
    id text primary key,
    pin_salt text not null,
    pin_hash text not null,
    -- The last digits of the account at another bank to which this customer's transfers go.
    linked_ending text not null
  );
  create table bank_accounts (
    id text primary key,
    -- Null for the bank's own accounts.
    customer_id text references bank_customers,
    kind text not null,
    unique (customer_id, kind)
  );
  create table bank_transfers (
    id bigint generated always as identity (start with 1001) primary key,
    effect_key text not null unique,
    account_id text not null references bank_accounts,
    amount_cents bigint not null check (amount_cents > 0),
    fee_cents bigint not null check (fee_cents >= 0)
  );
  -- Double entry: the whole table always sums to zero, and a balance is the sum of an account's rows.
  create table bank_ledger (
    id bigint generated always as identity primary key,
    account_id text not null references bank_accounts,
    transfer_id bigint references bank_transfers,
    cents bigint not null,
    description text not null,
    booked_at timestamptz not null default now()
  );
  create index on bank_ledger (account_id);
  create view bank_balances as
    select a.id, a.customer_id, a.kind, coalesce(sum(l.cents), 0)::bigint as cents
    from bank_accounts a left join bank_ledger l on l.account_id = a.id
    group by a.id;
  `,
  `
  insert into bank_customers values
    ('123456', 'ce7c2e7f8518cf5167a47b41377159df', 'ccb075ba7e0bc817f03b54086992e3e9', '7734'),
    ('654321', 'f87944892e97a2af7573e9b606c37a33', '9828ebcda6ffcffedd49b316b7efeae4', '2058');
  insert into bank_accounts values
    ('deposits', null, 'deposits'), ('outgoing', null, 'outgoing'), ('fees', null, 'fees'),
    ('123456-1', '123456', 'checking'), ('123456-2', '123456', 'savings'), ('654321-1', '654321', 'checking');
  insert into bank_ledger (account_id, cents, description) values
    ('123456-1', 250000, 'opening deposit'), ('123456-2', 1200000, 'opening deposit'),
    ('654321-1', 8000, 'opening deposit'), ('deposits', -1458000, 'opening deposits');
  `,
  `
  -- For any number that has been tried, a customer's or not, so that a lock does not tell which exist.
  create table bank_pin_tries (
    customer_id text primary key,
    tries integer not null,
    last_try_at timestamptz not null default now()
  );
  `,
  `
  -- Money that a transfer under way has set aside. It is still in the balance, and cannot be spent.
  create table bank_holds (
    id bigint generated always as identity primary key,
    account_id text not null references bank_accounts,
    cents bigint not null check (cents >= 0)
  );
  create index on bank_holds (account_id);
  alter table bank_transfers add column recalled boolean not null default false;
  `,
];
