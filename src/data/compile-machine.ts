import { cancel, raise } from "xstate";
import { hangUp, transferTo } from "../core/call-control.ts";
import { say } from "../core/definition.ts";
import { setLanguage } from "../core/language-change.ts";
import { compileAssign } from "./compile-assign.ts";
import type { FlowData } from "./flow-shape.ts";
import type { ActionData, InvokeData, StateData, TransitionData } from "./machine-shape.ts";
import type { Lender } from "./registry.ts";
import { EFFECT_DONE, EFFECT_FAILED, type Scopes, TIMER } from "./scopes.ts";
import { mapValues, type Site } from "./site.ts";
import { type StateAt, statesOf, structureProblems, targetProblems } from "./state-tree.ts";

type Some<T> = T | T[] | undefined;

function raising(given: NonNullable<ActionData["raise"]>, site: Site): unknown {
  const { type, ...options } = typeof given === "string" ? { type: given } : given;
  // Were it to raise an action or an operator's decision, a flow could agree on their behalf.
  if (!/^[a-z]\w*$/.test(type))
    site.report(["The machine's own event is one word that starts in lower case, such as retry."]);
  return raise({ type }, options);
}

function compileAction(data: ActionData, site: Site, scopes: Scopes, event: string | undefined): unknown[] {
  const made: Record<string, unknown> = {
    assign: data.assign && compileAssign(data.assign, site.at("assign"), scopes.fields, scopes.on(event)),
    say: data.say && say(data.say),
    raise: data.raise !== undefined && raising(data.raise, site.at("raise")),
    cancel: data.cancel !== undefined && cancel(data.cancel),
    transferTo: data.transferTo !== undefined && transferTo(data.transferTo),
    hangUp: hangUp(),
    setLanguage: data.setLanguage && setLanguage(data.setLanguage),
  } satisfies Record<keyof ActionData, unknown>;
  return Object.keys(data).map((key) => made[key]);
}

/** The XState config of a document's machine. */
export function compileMachine(flow: FlowData, top: Site, scopes: Scopes, lender: Lender): object {
  const all = statesOf(flow);
  const byData = new Map(all.map((state) => [state.data, state]));

  const actions = (given: Some<ActionData>, site: Site, event?: string): unknown[] =>
    site.each(given, (data, here) => compileAction(data, here, scopes, event)).flat();

  function compileState(state: StateAt): object {
    const { states, entry, exit, on, always, after, invoke, onDone, ...plain } = state.data;
    const site = top.at(...state.path);
    const checkTargets = (given: Some<string>, here: Site): void => {
      here.each(given, (target, it) => it.report(targetProblems(target, state, all)));
    };
    const transitions = (given: Some<TransitionData>, place: Site, event?: string): object[] =>
      place.each(given, (data, here) => {
        const { guard, actions: own, ...rest } = typeof data === "string" ? { target: data } : data;
        checkTargets(rest.target, typeof data === "string" ? here : here.at("target"));
        return {
          ...rest,
          ...(guard && { guard: here.at("guard").condition(guard, scopes.on(event)) }),
          ...(own && { actions: actions(own, here.at("actions"), event) }),
        };
      });
    const invoking = ({ input, onDone, onError, ...rest }: InvokeData, here: Site): object => {
      lender.effect(rest.src, here.at("src"));
      return {
        ...rest,
        ...(input !== undefined && { input: here.at("input").computed(input, scopes.on()) }),
        ...(onDone !== undefined && { onDone: transitions(onDone, here.at("onDone"), EFFECT_DONE) }),
        ...(onError !== undefined && { onError: transitions(onError, here.at("onError"), EFFECT_FAILED) }),
      };
    };

    site.report(structureProblems(state, all));
    checkTargets(plain.target, site.at("target"));
    site.at("meta", "tools").each(plain.meta?.tools, lender.tool);
    return {
      ...plain,
      ...(entry && { entry: actions(entry, site.at("entry")) }),
      ...(exit && { exit: actions(exit, site.at("exit")) }),
      ...(on && { on: mapValues(on, (given, event) => transitions(given, site.at("on", event), event)) }),
      ...(always !== undefined && { always: transitions(always, site.at("always")) }),
      ...(after && {
        after: mapValues(after, (given, ms) => transitions(given, site.at("after", ms), TIMER)),
      }),
      ...(invoke && { invoke: site.at("invoke").each(invoke, invoking) }),
      ...(onDone !== undefined && { onDone: transitions(onDone, site.at("onDone"), "xstate.done.state") }),
      ...(states && { states: mapValues(states, compileChild) }),
    };
  }

  const compileChild = (data: StateData): object => compileState(byData.get(data) as StateAt);
  return compileChild(flow.machine);
}
