import type { CallEvent } from "../call/call-event.ts";
import type { Command } from "../core/advance.ts";
import type { JournalEntry } from "../core/entry.ts";
import { describeEvent } from "./call-watcher.ts";
import { commandWords, inputWords } from "./step-words.ts";

export type Row = [label: string, text: string];

const INPUT_LABELS: Partial<Record<JournalEntry["input"]["kind"], string>> = {
  effect: "effect",
  retry: "effect",
  timer: "timer",
  decision: "review",
  transfer: "line",
};
const COMMAND_LABELS: Partial<Record<Command["kind"], string>> = {
  start_effect: "effect",
  start_timer: "timer",
  transfer: "line",
};

/** `echoed`: the terminal has shown what the caller typed. */
export function eventRows(event: CallEvent, echoed: boolean): Row[] {
  if (event.type === "transcript" && event.via === "text" && echoed) return [];
  const [, label, text = ""] = /^(\S+) +(.*)$/s.exec(describeEvent(event) ?? "") ?? [];
  return label ? [[label, text]] : [];
}

export function stepRows({ input, commands }: JournalEntry): Row[] {
  const row = (label: string | undefined, text: string): Row[] => (label ? [[label, text]] : []);
  return [
    ...row(INPUT_LABELS[input.kind], inputWords(input)),
    ...commands.flatMap((it) => row(COMMAND_LABELS[it.kind], commandWords(it).join(" "))),
  ];
}
