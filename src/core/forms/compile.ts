import { not, or, stateIn } from "xstate";
import { FlowError, messageOf } from "../errors.ts";
import type { Meta } from "../guide.ts";
import { isRecord } from "../json.ts";
import { EXPIRED } from "./actions.ts";
import type { Pieces } from "./additions.ts";
import { agendaState } from "./agenda-state.ts";
import { holdsBatch } from "./draft.ts";
import { expire } from "./expiry.ts";
import { actionOf } from "./form.ts";
import { draftOf, formState, takeForm } from "./form-state.ts";
import { type Args, type Config, listed } from "./memory.ts";
import { takeRequest } from "./request-action.ts";
import type { Site } from "./site.ts";

const metaIn = (node: Config): Meta => Object(node.meta);

function childrenOf({ states }: Config): [string, Config][] {
  return Object.entries(Object(states)).map(([key, child]) => [key, Object(child)]);
}

function serves({ requests }: Pieces, node: Config, name: string): boolean {
  return requests.has(name) ? Boolean(metaIn(node).agenda) : metaIn(node).form === name;
}

function addressesServing(pieces: Pieces, name: string, node: Config, address: string): string[] {
  return serves(pieces, node, name)
    ? [address]
    : childrenOf(node).flatMap(([key, child]) => addressesServing(pieces, name, child, `${address}.${key}`));
}

/** A flow's own transitions for an event, each with `first` before its actions. One that withdraws the event stays. */
function preceded(transitions: unknown, first: unknown, evenWithdrawn = false): Config[] {
  return listed(transitions).map((given) => {
    const transition: Config = isRecord(given) ? given : { target: given };
    const withdraws = transition.target === undefined && listed(transition.actions).length === 0;
    return withdraws && !evenWithdrawn
      ? transition
      : { ...transition, actions: [first, ...listed(transition.actions)] };
  });
}

/** A state's `on`, in which every transition for a form's action takes its values in first. */
function transitionsOf(pieces: Pieces, root: Config, node: Config, on: Config): Config {
  const { forms, requests } = pieces;
  const result = { ...on };
  for (const name of [...forms.keys(), ...requests.keys()]) {
    const [action, form] = [actionOf(name), forms.get(name)];
    const take = form ? takeForm(name, form) : takeRequest(requests, name);
    if (serves(pieces, node, name)) continue;
    if (action in on) result[action] = preceded(on[action], take);
    else if (listed(metaIn(node).hold).includes(name)) {
      // A parallel region would otherwise pass the event up to here while the form's own state has it.
      const served = or(addressesServing(pieces, name, root, `#${root.id}`).map((it) => stateIn(it)));
      result[action] = { guard: not(served), actions: take };
    }
  }
  // Every batch has its timer, but a flow wants to hear only of the one that a form still holds.
  const isOld = ({ context, event }: Args): boolean =>
    [...forms.keys()].every((name) => !holdsBatch(draftOf(context, name), event.serial));
  const own =
    EXPIRED in on ? [{ guard: isOld, actions: expire }, ...preceded(on[EXPIRED], expire, true)] : [];
  if (EXPIRED in on || node === root)
    result[EXPIRED] = [...own, ...(node === root ? [{ actions: expire }] : [])];
  return result;
}

function filled(pieces: Pieces, node: Config, site: Site): Config {
  const { form: name, agenda, askIn } = metaIn(node);
  const form = pieces.forms.get(name ?? "");
  if (!form && !(agenda && pieces.requests.size > 0)) return node;
  if (node.states || node.type || node.initial || (name && agenda))
    throw new FlowError(
      "a form or an agenda fills its state, which can have no states, type or second form of its own.",
    );
  const made =
    name && form ? formState(name, form, site, askIn) : agendaState(pieces.requests, site, pieces.identity);
  const twice = Object.keys(Object(made.on)).find((it) => /^[A-Z]/.test(it) && it in Object(node.on));
  if (twice) throw new FlowError(`it takes ${twice} itself, so leave that out of its "on".`);
  return {
    ...node,
    ...made,
    entry: [...listed(node.entry), ...listed(made.entry)],
    exit: [...listed(node.exit), ...listed(made.exit)],
    on: { ...Object(made.on), ...Object(node.on) },
  };
}

/** A state that asks for a form's field takes the form's action too, and hands back to it. */
function handingBack(key: string, siblings: [string, Config][]): Config {
  const back = siblings.flatMap(([owner, sibling]) => {
    const { form, askIn } = metaIn(sibling);
    return form && owner !== key && Object.values(Object(askIn)).includes(key)
      ? [[actionOf(form), owner]]
      : [];
  });
  return Object.fromEntries(back);
}

/** XState's own message for a missing target would name a state that the flow's author never wrote. */
function checkAskIn(node: Config, beside: readonly string[]): void {
  const lost = Object.values(Object(metaIn(node).askIn)).find((it) => !beside.includes(String(it)));
  if (lost !== undefined)
    throw new FlowError(
      `askIn: "${lost}" is not a state beside it. There are: ${beside.join(", ") || "none"}.`,
    );
}

/** The machine's config with each `meta.form`, `meta.agenda` and `meta.hold` written out as plain XState. */
export function expanded(pieces: Pieces, root: Config & { id: string }): Config {
  if (pieces.forms.size + pieces.requests.size === 0) return root;
  const address = (path: string[]): string => `#${[root.id, ...path].join(".")}`;
  const walk = (
    node: Config,
    path: string[],
    around: readonly string[],
    siblings: [string, Config][],
  ): Config => {
    const [key = "", children] = [path.at(-1), childrenOf(node)];
    const events = [...around, ...Object.keys(Object(node.on))];
    const on = transitionsOf(pieces, root, node, { ...handingBack(key, siblings), ...Object(node.on) });
    const states = children.map(([name, child]) => [name, walk(child, [...path, name], events, children)]);
    const site = {
      address: address(path),
      parent: address(path.slice(0, -1)),
      events,
      hasPerson: pieces.hasPerson,
    };
    try {
      checkAskIn(
        node,
        siblings.map(([name]) => name).filter((name) => name !== key),
      );
      return filled(
        pieces,
        { ...node, on, ...(states.length > 0 && { states: Object.fromEntries(states) }) },
        site,
      );
    } catch (error) {
      throw new FlowError(`${node === root ? "machine" : `state ${path.join(".")}`}: ${messageOf(error)}`);
    }
  };
  return walk(root, [], [], []);
}
