import { raise } from "xstate";
import { hangUp, transferTo } from "../call-control.ts";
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
  /** Whether the state, or one around it, has a transition of its own for the event. */
  handles(event: string): boolean;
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

/** The last route: the flow's own, or else a person, or else an apology. With `back`, the call goes on there. */
export function stuckState({ handles, hasPerson }: Site, back?: string): Config {
  if (handles(STUCK)) return { entry: raise({ type: STUCK }) };
  if (!hasPerson) {
    const sorry = new Wording((_, { lines }) => lines.cannotGoOn);
    return back
      ? { always: { target: back, actions: tell(sorry.say) } }
      : { entry: hangUp(), meta: { say: sorry } };
  }
  const failed = { target: back, actions: tell((_, { lines }) => lines.nobodyFree) };
  return {
    entry: transferTo(PERSON),
    meta: { say: new Wording((_, { lines }) => `${lines.stuck} ${lines.connecting}`) },
    on:
      back &&
      Object.fromEntries(["busy", "no_answer", "failed"].map((it) => [`call.transfer.${it}`, failed])),
  };
}
