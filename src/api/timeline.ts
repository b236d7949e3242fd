import type { Cost } from "./cost.ts";
import type { Json } from "./json.ts";
import type { RunRow } from "./runs.ts";

export interface TimelineStep {
  seq: number;
  at: string;
  /** Who sent the input: model, keypad, call, carrier, timer, effect, operator or server. */
  source: string;
  /** The input's kind, as the journal has it. */
  kind: string;
  /** A few words, such as "SUBMIT_ID", "transfer done" or "Caller hung up". */
  title: string;
  /** Its params, result or note. */
  detail: Json;
  /** Why it was sent. */
  reason: string;
  refusal: { reason: string; hint: string } | null;
  /** The flow's version after this step. */
  version: number;
  /** After this step. */
  state: string;
  entered: string[];
  /** The flow's own words. A model may reword a prompt, and say more. */
  said: string[];
  /** What it set off, each in a few words: effects, timers, a transfer, a hang-up. */
  commands: string[];
  /** What only a replay shows. Null where the step's version is not served, or does not come out the same. */
  replayed: {
    /** The ids of its transitions. */
    taken: string[];
    /** The context's fields that it changed, with their new values. */
    changed: Record<string, Json>;
    /** A call can go on from here in a fork. */
    callable: boolean;
  } | null;
  cost: Cost | null;
}

export interface TimelineConsent {
  seq: number;
  action: string;
  /** What was played, word for word. */
  text: string;
  values: Json;
  /** The effects that it allows. */
  effects: string[];
  digest: string;
  playedFrom: string;
  playedTo: string;
  /** `words` is the transcript, or the key. */
  answer: { via: "keypad" | "speech" | "text"; words: string | null; beganAt: string };
  /** The steps that started an effect on it. */
  spentAt: number[];
  voidedAt: number | null;
}

export interface TimelineEffect {
  key: string;
  name: string;
  input: Json;
  startedSeq: number;
  endedSeq: number | null;
  attempts: number;
  /** `abandoned`: its state was left before it ended. */
  status: "running" | "done" | "failed" | "unknown" | "abandoned";
  /** Its output, or its error. */
  result: Json;
  ms: number | null;
}

export interface Timeline {
  run: RunRow & { live: boolean };
  /** `off` in a fork whose effects only repeat what was recorded. */
  effectsAre: "on" | "off";
  identities: string[];
  steps: TimelineStep[];
  consents: TimelineConsent[];
  effects: TimelineEffect[];
  cost: Cost;
  /** Why some steps were not replayed. */
  unreplayed: string | null;
}
