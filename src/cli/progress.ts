import type { Cost } from "../api/cost.ts";
import type { JournalEntry } from "../core/entry.ts";
import { attemptOf } from "../core/snapshot.ts";
import type { Member, Onlooker } from "../runtime/follow-run.ts";
import { effectName } from "../server/timeline/titles.ts";
import { counted, timeOf } from "./print.ts";
import { printable } from "./printable.ts";
import { inputWords } from "./step-words.ts";

type Row = [label: string, text: string];

function causeOf({ input, verdict }: JournalEntry): Row[] {
  if (!verdict.accepted) {
    const what = input.kind === "effect" ? effectName(input.key) : inputWords(input);
    return [verdict.reason === "late" ? ["late", what] : ["refused", `${what}: ${verdict.hint}`]];
  }
  switch (input.kind) {
    case "start":
    case "timer":
      return [];
    case "effect": {
      const { outcome } = input;
      const name = effectName(input.key);
      return [outcome.status === "failed" ? ["failed", `${name}: ${outcome.error}`] : ["done", name]];
    }
    case "retry":
      return [["retry", `${input.reason} Attempt ${input.attempt} is at ${timeOf(input.dueAt)}.`]];
    case "stop":
      return [["stopped", input.reason]];
    default:
      return [[input.kind, inputWords(input)]];
  }
}

function rowsOf(entry: JournalEntry): Row[] {
  const started = entry.commands.flatMap((it): Row[] =>
    it.kind === "start_effect" && attemptOf(it) === 1
      ? [[it.child ? "child" : "effect", effectName(it.key)]]
      : [],
  );
  return [...causeOf(entry), ...entry.entered.map((state): Row => ["state", state]), ...started];
}

export function costWords({ responses, inputTokens, outputTokens, dollars, unpriced }: Cost): string {
  if (responses === 0) return "no model answered";
  const tokens = `${inputTokens.toLocaleString("en-US")} tokens in and ${outputTokens.toLocaleString("en-US")} out`;
  const price =
    unpriced === responses
      ? "no price, as MODEL_PRICES lacks the model"
      : `$${dollars.toFixed(4)}${unpriced > 0 ? `, and ${unpriced} with no price` : ""}`;
  return `${counted(responses, "answer")}, ${tokens}, ${price}`;
}

/** Prints a run with no call as it goes: each state, effect, retry and refusal, and what it waits for. */
export class Progress implements Onlooker {
  readonly #write: (line: string) => void;
  readonly #howToDecide: (run: Member) => string[];
  /** By run: the wait that was last printed. */
  readonly #waits = new Map<string, string>();

  constructor(write: (line: string) => void, howToDecide: (run: Member) => string[] = () => []) {
    this.#write = write;
    this.#howToDecide = howToDecide;
  }

  /** Any text may hold a model's words. */
  row(label: string, text: string, run?: Member): void {
    const whose = run?.snapshot.parent ? `[${run.flow.name}] ` : "";
    this.#write(printable(`${label.padEnd(9)}${whose}${text}`));
  }

  step(entry: JournalEntry, run: Member): void {
    for (const [label, text] of rowsOf(entry)) this.row(label, text, run);
  }

  standing(run: Member): void {
    const { approval, effects, timers } = run.snapshot;
    const dueAt = Math.min(...Object.values(timers).map((it) => it.dueAt));
    const wait = approval?.digest ?? (Object.keys(effects).length === 0 ? String(dueAt) : undefined);
    if (wait === undefined || this.#waits.get(run.id) === wait) return;
    this.#waits.set(run.id, wait);
    if (!approval) {
      this.row("waits", `until ${timeOf(dueAt)}`, run);
      return;
    }
    const until = approval.deadline === undefined ? "" : `, until ${timeOf(approval.deadline)}`;
    this.row("waits", `for an operator${until}: ${approval.title}`, run);
    for (const [name, value] of Object.entries(approval.details))
      this.row("", `${name}: ${JSON.stringify(value)}`);
    for (const line of this.#howToDecide(run)) this.row("", line);
  }
}
