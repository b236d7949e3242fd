import { raise } from "xstate";
import { hangUp, TRANSFER } from "../call-control.ts";
import { FlowError } from "../errors.ts";
import { PERSON } from "../repair.ts";
import { Wording } from "../template.ts";
import { STUCK } from "./actions.ts";
import { type Config, tell } from "./memory.ts";

/** Where in a flow's machine a form or an agenda stands. */
export interface Site {
  /** Such as "#clinic.serving". */
  address: string;
  parent: string;
  /** Those for which the state, or one around it, has a transition of the flow's own. */
  events: readonly string[];
  hasPerson: boolean;
}

export function uniqueStates(states: [string, Config][]): Record<string, Config> {
  const twice = states.find(([key], at) => states.findIndex(([other]) => other === key) !== at);
  if (twice)
    throw new FlowError(
      `"${twice[0]}" is the name of a state that forms need. Give the field or request another.`,
    );
  return Object.fromEntries(states);
}

const UNHELPED = "form.unhelped";

/** The last route: the flow's own, or else a person, or else an apology. With `back`, the call goes on there. */
export function stuckStates(site: Site, back?: string): [string, Config][] {
  if (!site.events.includes(STUCK)) return [["stuck", lastRoute(site, back)]];
  // The second event finds the state still here if the flow's guard refused the first, or it led nowhere.
  const own = { entry: [raise({ type: STUCK }), raise({ type: UNHELPED })], on: { [UNHELPED]: "unhelped" } };
  return [
    ["stuck", own],
    ["unhelped", lastRoute(site, back)],
  ];
}

function lastRoute({ hasPerson }: Site, back?: string): Config {
  if (!hasPerson) {
    const sorry = new Wording((_, { lines }) => lines.cannotGoOn);
    return back
      ? { always: { target: back, actions: tell(sorry.say) } }
      : { entry: hangUp(), meta: { say: sorry } };
  }
  const failed = { target: back, actions: tell((_, { lines }) => lines.nobodyFree) };
  return {
    // Offers can run out, and their look-up fail, while a transfer that the caller asked for rings.
    entry: { type: TRANSFER, params: { target: PERSON, joins: true } },
    meta: { say: new Wording((_, { lines }) => `${lines.stuck} ${lines.connecting}`) },
    on:
      back &&
      Object.fromEntries(["busy", "no_answer", "failed"].map((it) => [`call.transfer.${it}`, failed])),
  };
}
