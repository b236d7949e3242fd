import type { Flow } from "../core/flow.ts";
import type { Opening } from "../core/input.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { StepResult } from "../core/step.ts";
import { labelOf } from "../core/values/params.ts";
import { viewOf } from "../core/view.ts";
import { beginCall, type Move, play, type Step } from "./moves.ts";
import type { Path } from "./visit.ts";

const MAX_VALUE_LENGTH = 60;

const line = (who: string, text: string): string => `${who.padEnd(8)}${text}`;
export const aside = (text: string): string => line("", `(${text})`);

function shown(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}

/** The flow's own words after a step. A model may reword a prompt, and say more. */
export function wordsAfter(
  flow: Flow,
  before: Snapshot | undefined,
  { snapshot, commands }: StepResult,
): string[] {
  if (snapshot.caller !== "present") return [];
  const { say, prompt } = viewOf(flow, snapshot);
  const question = snapshot.turn !== before?.turn && (say ?? prompt);
  return [...commands.flatMap((it) => (it.kind === "say" ? it.text : [])), ...(question ? [question] : [])];
}

function actionLine(flow: Flow, before: Snapshot, move: Move & { kind: "act" }): string {
  const view = viewOf(flow, before);
  const action = [...view.actions, ...view.repairs].find(({ name }) => name === move.action);
  if (!action || action.consent) return line("Model", `[${move.action}]`);
  const values = Object.entries(move.params)
    .filter(([name]) => !action.form || action.form.fields.includes(name))
    .map(([name, raw]) => {
      const value = action.params[name];
      const words = value?.menu?.items.find((it) => it.raw === raw)?.words ?? shown(raw);
      return value ? `${labelOf(name, value)}: ${words}` : `${name}: ${words}`;
    });
  if (!flow.calls) return line("Model", `${values.join(", ")}  [${move.action}]`.trim());
  const words = values.join(", ") || (action.phrases[0] ?? "");
  return line("Caller", `${move.keyed ? "(keys) " : ""}${words}  [${move.action}]`);
}

function moveLine(flow: Flow, before: Snapshot, move: Move): string {
  switch (move.kind) {
    case "act":
      return actionLine(flow, before, move);
    case "agree":
      return line("Caller", `${viewOf(flow, before).language.phrases.yes[0]}  [${move.action}]`);
    case "lookUp":
      return aside(`the model calls ${move.tool}`);
    case "listen":
      return aside("that plays to its end");
    case "finish":
      return aside(`${move.effect} ends${move.outcome === undefined ? "" : `: ${move.outcome}`}`);
    case "fail":
      return aside(
        `${move.effect} ${move.cause === "declined" ? "is declined" : "fails"}${move.cause === "secret_lost" ? ", as its secret is lost" : ""}`,
      );
    case "timeOut":
      return aside(`time runs out for ${move.timer}`);
    case "decide":
      return aside(
        `${move.operator ? `the operator "${move.operator}"` : "an operator"} has ${move.decision} it`,
      );
    case "transfer":
      return aside(`the transfer ends: ${move.outcome}`);
    case "voicemail":
      return aside("a voicemail has answered");
    case "stop":
      return aside("the run is stopped");
    case "hangUp":
      return aside(`the call ends${move.cause ? `: ${move.cause}` : ""}`);
  }
}

function agentLines(flow: Flow, before: Snapshot | undefined, result: StepResult): string[] {
  const words = result.verdict.accepted ? wordsAfter(flow, before, result).join(" ") : "";
  return words ? [line("Agent", words)] : [];
}

export function openingLines(flow: Flow, { call, input }: Opening, result: StepResult): string[] {
  if (!flow.calls) return [aside(`it starts with ${shown(input)}`)];
  const placed = call.direction === "outbound" ? [aside(`a call is placed with ${shown(input)}`)] : [];
  return [...placed, ...agentLines(flow, undefined, result)];
}

export function stepLines(flow: Flow, { before, move, result }: Step): string[] {
  const { lastCall: last } = move;
  return [
    moveLine(flow, before, move),
    ...(last
      ? [aside(`the caller's last call ${last.live ? "is still up" : "ended"} in ${last.state}`)]
      : []),
    ...agentLines(flow, before, result),
  ];
}

/** A call as someone would hear it, with what happens behind it in brackets. */
export function dialogueOf(flow: Flow, { opening, moves }: Path): string[] {
  let result = beginCall(flow, opening);
  const lines = openingLines(flow, opening, result);
  for (const move of moves) {
    const before = result.snapshot;
    result = play(flow, before, move);
    lines.push(...stepLines(flow, { before, move, result }));
  }
  return lines;
}
