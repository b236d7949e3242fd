import { childOf } from "../core/child.ts";
import type { Flow } from "../core/flow.ts";
import { workOf } from "../core/saga.ts";
import { isSentByCommand } from "../core/senders.ts";
import type { StepResult } from "../core/step.ts";
import { childEndings } from "./child-outcomes.ts";
import { find, openEffects, openTimers, START, type Step } from "./moves.ts";
import type { Pace } from "./visit.ts";

export function paceOfStarts(flow: Flow, { commands }: StepResult): Pace {
  const asks = commands.some((it) => it.kind === "start_effect" && workOf(flow, it)?.effect.asks);
  return asks ? "asks" : "quick";
}

function paceOfMove(flow: Flow, { before, move }: Step, most: number): Pace {
  switch (move.kind) {
    case "decide":
      return "waits";
    case "act":
      return isSentByCommand(flow.actions.get(move.action)) ? "waits" : "quick";
    case "timeOut":
      return find("timer", openTimers(flow, before), move.timer, move.nth).open.dueAt > START
        ? "waits"
        : "quick";
    case "finish":
    case "fail": {
      const { open } = find("effect", openEffects(before), move.effect, move.nth);
      const effect = workOf(flow, open)?.effect;
      const child = childOf(effect);
      if (!child) return "quick";
      const all = childEndings(child, open.input, most);
      const isMeant = (name: string): boolean =>
        move.kind === "fail" || !!effect?.outcomes || name === move.outcome;
      const paces = all
        .filter(({ name, done }) => done === (move.kind === "finish") && isMeant(name))
        .map(({ pace }) => pace);
      return paces.includes("asks") ? "asks" : paces.includes("quick") ? "quick" : "waits";
    }
    default:
      return "quick";
  }
}

/** The end of a child stands for the hastiest run of it that ends so. */
export function paceOf(flow: Flow, step: Step, maxConfigurations: number): Pace {
  const pace = paceOfMove(flow, step, maxConfigurations);
  return pace === "quick" ? paceOfStarts(flow, step.result) : pace;
}
