import { scrypt, timingSafeEqual } from "node:crypto";
import { promisify } from "node:util";
import { effect, type Secret } from "ringfence";

const MAX_PIN_TRIES = 3;
const LOCK = "15 minutes";

const EXAMPLE = { customerId: "123456", linkedEnding: "7001" };

const hashPin = promisify<string, string, number, Buffer>(scrypt);

export const signIn = effect(
  async (claim: { id: string; pin: Secret }, { db, open }) => {
    const pin = open(claim.pin);
    // The try is counted before the PIN is compared, so neither hanging up nor ringing many times at once
    // gains a guess. While the number is locked the row is left alone, and none comes back.
    const [counted] = await db.query<{ tries: number }>(
      `insert into bank_pin_tries as t (customer_id, tries) values ($1, 1)
     on conflict (customer_id) do update
       set tries = case when t.last_try_at < now() - $3::interval then 1 else t.tries + 1 end, last_try_at = now()
       where t.tries < $2 or t.last_try_at < now() - $3::interval
     returning tries`,
      [claim.id, MAX_PIN_TRIES, LOCK],
    );
    if (!counted) return { locked: true, customer: null };
    const [customer] = await db.query<{ pin_salt: string; pin_hash: string; linked_ending: string }>(
      "select pin_salt, pin_hash, linked_ending from bank_customers where id = $1",
      [claim.id],
    );
    // Hashed for an unknown customer too, so that the delay does not tell which numbers exist.
    const hash = await hashPin(pin, customer?.pin_salt ?? "", 16);
    if (!customer || !timingSafeEqual(hash, Buffer.from(customer.pin_hash, "hex"))) {
      return { locked: counted.tries >= MAX_PIN_TRIES, customer: null };
    }
    await db.query("delete from bank_pin_tries where customer_id = $1", [claim.id]);
    const accounts = await db.query<{ kind: string }>(
      "select kind from bank_accounts where customer_id = $1",
      [claim.id],
    );
    const kinds = accounts.map(({ kind }) => kind);
    return {
      locked: false,
      customer: { customerId: claim.id, linkedEnding: customer.linked_ending, accounts: kinds },
    };
  },
  {
    outcomes: {
      verified: { locked: false, customer: { ...EXAMPLE, accounts: ["checking", "savings"] } },
      withOneAccount: { locked: false, customer: { ...EXAMPLE, accounts: ["checking"] } },
      wrong: { locked: false, customer: null },
      locked: { locked: true, customer: null },
    },
  },
);
