import { effect, type Secret } from "ringfence";

const signIn = effect(
  ({ card, pin }: { card: string; pin: Secret }, { open }) => ({
    member: card === "123456" && open(pin) === "4321" ? "ada" : null,
  }),
  { readOnly: true, outcomes: { known: { member: "ada" }, wrong: { member: null } } },
);

const charge = effect(({ member, cents }: { member: string; cents: number }, { once }) =>
  once((tx) => tx.query("insert into renewals values ($1, $2)", [member, cents])),
);

export default {
  effects: { signIn, charge },
  migrations: ["create table renewals (member text, cents integer)"],
};
