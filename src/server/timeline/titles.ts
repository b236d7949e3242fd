import { TIME_UNITS } from "../../check/transition-names.ts";
import type { Command } from "../../core/advance.ts";
import type { JournalEntry } from "../../core/entry.ts";
import type { AnsweredBy, EffectOutcome, TransferOutcome } from "../../core/input.ts";
import type { Json } from "../../core/json.ts";
import { attemptOf } from "../../core/snapshot.ts";

/** An action's name may be anything that a model made up. */
const MAX_NAME = 64;

const ENDINGS = new Map([
  ["caller_hung_up", "Caller hung up"],
  ["stream_lost", "Line dropped"],
  ["flow_finished", "Call finished"],
  ["flow_hung_up", "Agent hung up"],
  ["cancelled", "Caller cancelled"],
  ["transferred", "Call handed over"],
  ["transfer_failed", "Ended after a failed transfer"],
  ["silence", "Ended after silence"],
  ["time_limit", "Ended at the time limit"],
  ["cost_limit", "Ended at the cost limit"],
  ["step_limit", "Ended at the limit on steps"],
  ["playback_unproven", "Ended, as playback was not confirmed"],
  ["busy", "Line was busy"],
  ["no_answer", "Nobody answered"],
  ["failed", "Call did not connect"],
  ["voicemail", "Ended at a voicemail"],
  ["run_parked", "Ended, as the run was parked"],
  ["server_error", "Ended by a server fault"],
  ["server_stopped", "Ended, as the server stopped"],
]);

const BUILT_IN = new Map([
  ["call.repeat", "Asked to repeat"],
  ["call.start_over", "Asked to start over"],
  ["call.cancel", "Asked to cancel"],
  ["call.ask_for_person", "Asked for a person"],
]);

const TRANSFERS: Record<TransferOutcome, string> = {
  answered: "Transfer answered",
  busy: "Transfer line was busy",
  no_answer: "Transfer not answered",
  failed: "Transfer failed",
  caller_gone: "Caller left during the transfer",
};

const ANSWERERS: Record<AnsweredBy, string> = {
  person: "A person answered",
  voicemail: "A voicemail answered",
  unknown: "Not known who answered",
};

const OUTCOMES: Record<EffectOutcome["status"], string> = {
  done: "done",
  failed: "failed",
  unknown: "outcome unknown",
};

function duration(ms: number): string {
  const [unit, size] = TIME_UNITS.find(([, it]) => ms >= it) ?? ["ms", 1];
  return `${Number((Math.max(ms, 0) / size).toFixed(1))} ${unit}`;
}

function short(name: string): string {
  return name.length > MAX_NAME ? `${name.slice(0, MAX_NAME).toWellFormed()}…` : name;
}

/** From a key such as `3:book`, or for a saga `3:book:hotel` and `3:book:hotel:undo`. */
export function effectName(key: string): string {
  const [, name = key, step, undo] = key.split(":");
  return step ? `${name} (${undo ? "undo " : ""}${step})` : name;
}

export function resultOf(outcome: EffectOutcome): Json {
  if (outcome.status === "done") return outcome.output ?? null;
  return outcome.status === "failed" ? outcome.error : (outcome.why ?? null);
}

function headline({ input, verdict }: JournalEntry): [title: string, detail?: Json | undefined] {
  switch (input.kind) {
    case "start":
      if (input.source !== "carrier" && input.opening)
        return [input.parent ? "Started by its parent" : "Run started", input.opening.input];
      return input.opening?.call.direction === "outbound"
        ? ["Call placed", input.opening.input]
        : ["Call started"];
    case "action":
      return [BUILT_IN.get(input.action) ?? short(input.action), input.params];
    case "lookup":
      return [`Look-up ${short(input.tool)}`, input.params];
    case "decision": {
      const { decision, operator, note, shown, digest } = input;
      if (!verdict.accepted) return [`Decision by ${operator}`, { decision, note }];
      const request = shown && { request: shown.title, shown: shown.details };
      const detail = { ...(note && { note }), ...request, digest: digest.slice(0, 12) };
      return [`${decision === "approved" ? "Approved" : "Denied"} by ${operator}`, detail];
    }
    case "unpark": {
      const { operator, settled } = input;
      if (!settled) return [`Retried by ${operator}`];
      const { key, outcome } = settled;
      return [`${effectName(key)} settled as ${outcome.status} by ${operator}`, resultOf(outcome)];
    }
    case "upgrade":
      return [`Upgraded from version ${input.from} to ${input.to}`];
    case "fork":
      return [`Forked, with effects ${input.recorded ? "off" : "on"}`, { from: input.from }];
    case "heard":
      return [
        verdict.accepted ? "Required text heard" : "Required text played",
        input.played.map(({ text }) => text).join(" "),
      ];
    case "transfer":
      return [TRANSFERS[input.outcome]];
    case "answered_by":
      return [ANSWERERS[input.verdict]];
    case "effect":
      return [`${effectName(input.key)} ${OUTCOMES[input.outcome.status]}`, resultOf(input.outcome)];
    case "retry":
      return [`${effectName(input.key)} needs another try`];
    case "timer":
      return ["Time ran out"];
    case "hangup":
      return [ENDINGS.get(input.cause) ?? `Call ended: ${input.cause}`];
    case "stop":
      return ["Stopped"];
    case "attach":
      return ["Audio connected"];
    case "lost":
      return [input.id.startsWith("ringing:") ? "Transfer ringing" : "Audio lost"];
    case "spoken":
      return ["Agent finished speaking"];
  }
}

/** A step as a supervisor would put it. */
export function titleOf(entry: JournalEntry): { title: string; detail: Json } {
  const [title, detail = null] = headline(entry);
  const late = !entry.verdict.accepted && entry.verdict.reason === "late";
  const empty = typeof detail === "object" && Object.keys(detail ?? {}).length === 0;
  return { title: late ? `${title}, too late` : title, detail: empty ? null : detail };
}

function commandWords(command: Command, { input }: JournalEntry): string | undefined {
  switch (command.kind) {
    case "start_effect": {
      const name = effectName(command.key);
      if (attemptOf(command) === 1) return `Starts ${name}`;
      const wait = (command.dueAt ?? input.at) - input.at;
      return `Tries ${name} again${wait > 0 ? ` in ${duration(wait)}` : ""}`;
    }
    case "stop_effect":
      return input.kind === "effect" && input.key === command.key
        ? undefined
        : `Stops waiting for ${effectName(command.key)}`;
    case "start_timer":
      return `Sets a timer for ${duration(command.dueAt - input.at)}`;
    case "stop_timer":
      return input.kind === "timer" && input.key === command.key ? undefined : "Cancels a timer";
    case "transfer":
      return `Transfers to ${command.target}`;
    case "hang_up":
      return "Hangs up";
    case "grant_consent":
      return "Records consent";
    case "void_consent":
      return `Voids the consent of ${command.action}`;
    case "repeat":
      return "Repeats its last words";
    case "forget":
      return "Clears the model's memory";
    case "say":
      return undefined;
  }
}

/** A request that fails is only refused. A fact cannot be, so it parks its run. */
export function parks({ input, verdict }: JournalEntry): boolean {
  if (verdict.accepted || ["action", "lookup", "decision", "unpark", "upgrade"].includes(input.kind))
    return false;
  return ["flow_error", "outcome_unknown", "needs_consent"].includes(verdict.reason);
}

export function commandsOf(entry: JournalEntry): string[] {
  const words = entry.commands.flatMap((command) => commandWords(command, entry) ?? []);
  return parks(entry) ? [...words, "Parks the run"] : words;
}
