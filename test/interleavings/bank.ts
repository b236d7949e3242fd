import bank from "../../machines/bank/flow.ts";
import { DeclinedError } from "../../src/core/effect.ts";

export const CUSTOMER = "123456";
// Larger than any count or offset in milliseconds that a run sends or logs.
export const PIN = "9731";

/** The real machine, over effects and look-ups that only take time. `transfers` gets each order that is run, once for each key. */
export function stubbedBank(world, { callMs }, transfers) {
  async function work(where, hangMs) {
    const fault = world.faultOf(where);
    await world.pause({ slow: world.between(1_200, 15_000), hang: hangMs }[fault] ?? world.between(5, 400));
    if (fault === "fail") throw new Error("The bank is down.");
    return fault === "object" ? "There is not enough money." : "";
  }
  const effects = {
    async signIn({ id, pin }, { open }) {
      const given = open(pin);
      const objection = await work("effect", 35_000).catch(() =>
        Promise.reject(new Error(`Cannot check ${given}.`)),
      );
      const customer = { customerId: id, linkedEnding: "77", accounts: ["checking", "savings"] };
      return { locked: false, customer: id === CUSTOMER && given === PIN && !objection ? customer : null };
    },
    checkEligibility: async () => ({ feeCents: 250, objection: await work("effect", 35_000) }),
  };
  const keys = new Set();
  const steps = {
    async hold(order, { key }) {
      if (!keys.has(key)) {
        world.note("bank", `transfers ${order.amountCents} cents`);
        transfers.push({ ...order, at: world.now });
      }
      keys.add(key);
      const objection = await work("effect", 35_000);
      if (objection) throw new DeclinedError(objection);
    },
    send: async () => ({ reference: "12" }),
    chargeFee: async () => {},
  };
  const stubbed = (name, it) =>
    it.steps
      ? { steps: it.steps.map(({ name, run }) => ({ name, run: { ...run, run: steps[name] } })) }
      : { ...it, run: effects[name] };
  const lookUp = async () => [await work("lookup", 8_000)];
  return {
    ...bank,
    effects: new Map([...bank.effects].map(([name, it]) => [name, stubbed(name, it)])),
    tools: new Map([...bank.tools].map(([name, it]) => [name, { ...it, run: lookUp }])),
    targets: new Map([["person", { to: "+15555550199", ringMs: 30_000 }]]),
    limits: { ...bank.limits, callMs },
  };
}
