import { scryptSync } from "node:crypto";
import type { Database } from "../../src/store/database.ts";
import { accountId, type Books } from "./facts.ts";
import type { Customer } from "./plan.ts";
import { PIN } from "./questions.ts";

const SALT = "chaos";

const REFUSE_FEES = `
  create table chaos_refused_fees (account_id text primary key);
  create function chaos_refuse_fee() returns trigger language plpgsql as $$
  begin
    if exists (select from chaos_refused_fees where account_id = new.account_id) then
      raise 'The chaos run refuses this fee.';
    end if;
    return new;
  end $$;
  create trigger chaos_refuse_fee before insert on bank_ledger
    for each row when (new.description = 'transfer fee') execute function chaos_refuse_fee();`;

/** Gives each customer both kinds of account, with the same opening balance in each. */
export function openAccounts(db: Database, customers: Customer[]): Promise<void> {
  const accounts = customers.flatMap(({ id, openingCents, feeFails }) =>
    (["checking", "savings"] as const).map((kind) => ({
      id: accountId(id, kind),
      owner: id,
      kind,
      cents: openingCents,
      refused: feeFails,
    })),
  );
  return db.transaction(async (tx) => {
    await tx.script(REFUSE_FEES);
    await tx.query(
      `with given as (
         select * from json_to_recordset($1) as (id text, owner text, kind text, cents bigint, refused boolean)
       ), customers as (
         insert into bank_customers (id, pin_salt, pin_hash, linked_ending)
         select distinct owner, $2, $3, right(owner, 4) from given
       ), accounts as (
         insert into bank_accounts (id, customer_id, kind) select id, owner, kind from given
       ), refusals as (
         insert into chaos_refused_fees select id from given where refused
       )
       insert into bank_ledger (account_id, cents, description)
       select id, cents, 'opening deposit' from given
       union all select 'deposits', -sum(cents), 'opening deposits' from given`,
      [JSON.stringify(accounts), SALT, scryptSync(PIN, SALT, 16).toString("hex")],
    );
  });
}

export async function readBooks(db: Database): Promise<Books> {
  const account = `account_id as "accountId"`;
  return {
    transfers: await db.query(
      `select id, ${account}, amount_cents as "amountCents", recalled from bank_transfers order by id`,
    ),
    holds: await db.query(`select ${account}, cents from bank_holds`),
    ledger: await db.query(`select ${account}, cents, description from bank_ledger order by id`),
  };
}
