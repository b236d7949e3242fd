import type { Command } from "../core/advance.ts";
import type { EffectOutcome, Evidence, Input } from "../core/input.ts";
import { attemptOf } from "../core/snapshot.ts";
import { timeOf } from "./print.ts";

const show = JSON.stringify;

function outcomeWords(outcome: EffectOutcome): string {
  if (outcome.status === "done") return `done ${show(outcome.output)}`;
  return outcome.status === "failed" ? `failed: ${outcome.error}` : "has an unknown outcome";
}

export function evidenceWords(evidence: Evidence): string {
  const answer =
    evidence.via === "keypad" ? `key ${evidence.key}` : `${evidence.via} ${show(evidence.transcript)}`;
  return `${answer}, begun at ${new Date(evidence.beganAt).toJSON()}`;
}

export function inputWords(input: Input): string {
  switch (input.kind) {
    case "start":
      return `start ${show(input.opening?.input ?? {})}`.replace(/ \{\}$/, "");
    case "action":
      return `${input.action} ${show(input.params ?? {})}`.replace(/ \{\}$/, "");
    case "lookup":
      return `look-up ${input.tool} ${show(input.params ?? {})}`.replace(/ \{\}$/, "");
    case "decision":
      return `${input.decision} by ${input.operator}${input.note && `: ${show(input.note)}`} (request ${input.digest.slice(0, 12)})`;
    case "unpark":
      return input.settled
        ? `settled by ${input.operator}: ${input.settled.key} ${outcomeWords(input.settled.outcome)}`
        : `retried by ${input.operator}`;
    case "upgrade":
      return `upgrade from version ${input.from} to ${input.to}`;
    case "fork":
      return `fork of ${input.from}, with effects ${input.recorded ? "off" : "on"}`;
    case "heard":
      return `heard ${show(input.played.map(({ text }) => text).join(" "))}`;
    case "transfer":
      return `transfer ${input.outcome}`;
    case "answered_by":
      return `answered by ${input.verdict}`;
    case "effect":
      return `${input.key}, attempt ${input.attempt ?? 1}, ${outcomeWords(input.outcome)}`;
    case "retry":
      return `${input.key} needs attempt ${input.attempt}`;
    case "timer":
      return `${input.key} fired`;
    case "hangup":
      return `hang-up: ${input.cause}`;
    case "stop":
      return "stop";
    case "attach":
      return `stream ${input.serial} attached`;
    case "lost":
      return "stream lost";
    case "spoken":
      return "spoken";
  }
}

export function commandWords(command: Command): string[] {
  switch (command.kind) {
    case "start_effect":
      return [`starts ${command.key}, attempt ${attemptOf(command)}, with ${show(command.input)}`];
    case "start_timer":
      return [`sets ${command.key} for ${timeOf(command.dueAt)}`];
    case "stop_timer":
      return [`cancels ${command.key}`];
    case "say":
      return [`says ${show(command.text)}`];
    case "transfer":
      return [`transfers to ${command.target} (${command.to})`];
    case "hang_up":
      return [`hangs up: ${command.cause}`];
    case "grant_consent":
      return [
        `consent to ${show(command.text)}${command.effects.length > 0 ? `, for ${command.effects.join(", ")}` : ""}`,
        `  played from ${new Date(command.playedFrom).toJSON()} to ${new Date(command.playedTo).toJSON()}`,
        `  answered by ${evidenceWords(command.evidence)}`,
      ];
    case "void_consent":
      return [`voids the consent of ${command.action}`];
    default:
      return [];
  }
}
