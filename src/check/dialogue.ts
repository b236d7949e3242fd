import type { Flow } from "../core/flow.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { begin, type StepResult } from "../core/step.ts";
import { labelOf } from "../core/values/params.ts";
import { viewOf } from "../core/view.ts";
import { type Move, play, START } from "./moves.ts";
import type { Path } from "./visit.ts";

const MAX_VALUE_LENGTH = 60;

const line = (who: string, text: string): string => `${who.padEnd(8)}${text}`;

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
  const values = Object.entries(move.params)
    .filter(([name]) => !action?.form || action.form.fields.includes(name))
    .map(([name, raw]) => {
      const value = action?.params[name];
      const words = value?.menu?.items.find((it) => it.raw === raw)?.words ?? shown(raw);
      return value ? `${labelOf(name, value)}: ${words}` : `${name}: ${words}`;
    });
  const words = values.join(", ") || (action?.phrases[0] ?? "");
  return line("Caller", `${move.keyed ? "(keys) " : ""}${words}  [${move.action}]`);
}

function moveLine(flow: Flow, before: Snapshot, move: Move): string {
  const aside = (text: string): string => line("", `(${text})`);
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
      return aside(`an operator has ${move.decision} it`);
    case "transfer":
      return aside(`the transfer ends: ${move.outcome}`);
    case "voicemail":
      return aside("a voicemail has answered");
    case "hangUp":
      return aside("the call ends");
  }
}

/** A call as someone would hear it, with what happens behind it in brackets. */
export function dialogueOf(flow: Flow, { opening, moves }: Path): string[] {
  const placed = opening.call.direction === "outbound";
  const lines = placed ? [line("", `(a call is placed with ${shown(opening.input)})`)] : [];
  let result = begin(flow, { at: START, correlationId: "", opening });
  const speak = (before?: Snapshot): void => {
    const words = wordsAfter(flow, before, result).join(" ");
    if (words) lines.push(line("Agent", words));
  };
  speak();
  for (const move of moves) {
    const before = result.snapshot;
    lines.push(moveLine(flow, before, move));
    if (move.lastCall) {
      const { live, state } = move.lastCall;
      lines.push(line("", `(the caller's last call ${live ? "is still up" : "ended"} in ${state})`));
    }
    result = play(flow, before, move);
    if (result.verdict.accepted) speak(before);
  }
  return lines;
}
