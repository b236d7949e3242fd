import { createHash } from "node:crypto";

export const CARRIERS = ["twilio", "telnyx"] as const;
export type CarrierName = (typeof CARRIERS)[number];

/** One customer, who rings once. */
export interface Customer {
  id: string;
  carrier: CarrierName;
  account: "checking" | "savings";
  openingCents: number;
  amountCents: number;
  /** What they do when asked to accept the fee. */
  intent: "accept" | "decline" | "accept and hang up";
  hangUpAfterMs: number;
  /** The database refuses their fee, so their transfer must be undone. */
  feeFails: boolean;
  /** For each answer in turn, over and over: whether it is spoken or keyed. */
  speaks: boolean[];
}

const STEP_TARGETS = ["ACCEPT_TERMS", "transfer result", "CONFIRM", "transfer result", "any step"] as const;
const EFFECT_TARGETS = ["send", "fee", "hold", "undo"] as const;
export type Target = (typeof STEP_TARGETS)[number] | (typeof EFFECT_TARGETS)[number];

/** `before`: Postgres never gets the commit. `after`: it has committed, and the node is never told. */
export interface Aim {
  moment: "before" | "after";
  target: Target;
}

export const AIMED_KINDS = ["before step", "after step", "before effect", "after effect"] as const;
export const KILL_KINDS = [...AIMED_KINDS, "random"] as const;
export const FAULT_KINDS = [...KILL_KINDS, "drain", "database restart"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface PlannedFault {
  kind: FaultKind;
  aim?: Aim;
  /** An aimed kill takes whichever node comes to its commit first. */
  node: number;
  delayMs: number;
}

export interface Plan {
  seed: number;
  calls: number;
  /** More than `calls`, since calls go on until the last fault has struck. */
  customers: Customer[];
  faults: PlannedFault[];
}

export const NODES = 2;
const SPARE_CUSTOMERS_PER_FAULT = 40;
const KILLS_PER_DRAIN = 10;

/** Gives whole numbers below a limit. Each name has its own sequence, so more kills do not change the customers. */
function dice(seed: number, name: string): (limit: number) => number {
  let throws = 0;
  return (limit) =>
    createHash("sha256").update(`${seed} ${name} ${throws++}`).digest().readUInt32BE() % limit;
}

function customer(seed: number, index: number): Customer {
  const roll = dice(seed, `customer ${index}`);
  const intent = roll(10);
  return {
    id: String(700_000 + index),
    carrier: roll(2) ? "twilio" : "telnyx",
    account: roll(2) ? "checking" : "savings",
    // Enough for the transfer to be made twice, so that no lack of funds can hide a double.
    openingCents: 500_000 + roll(500_000),
    amountCents: 100 + roll(200_000),
    intent: intent === 0 ? "decline" : intent <= 2 ? "accept and hang up" : "accept",
    hangUpAfterMs: 5 + roll(30),
    feeFails: roll(5) === 0,
    speaks: Array.from({ length: 8 }, () => roll(2) === 0),
  };
}

/** The kinds take turns, and so do the targets of each, so that a short run has one of every kind. */
function kill(index: number): Pick<PlannedFault, "kind" | "aim"> {
  const kind = KILL_KINDS[index % KILL_KINDS.length] ?? "random";
  if (kind === "random") return { kind };
  const targets: readonly Target[] = kind.endsWith("step") ? STEP_TARGETS : EFFECT_TARGETS;
  const target = targets[Math.floor(index / KILL_KINDS.length) % targets.length] as Target;
  return { kind, aim: { moment: kind.startsWith("before") ? "before" : "after", target } };
}

function faults(seed: number, kills: number): PlannedFault[] {
  if (kills === 0) return [];
  const roll = dice(seed, "faults");
  const timed = (fault: Pick<PlannedFault, "kind" | "aim">): PlannedFault => ({
    ...fault,
    node: roll(NODES),
    delayMs: roll(1_500),
  });
  const shuffled: PlannedFault[] = [];
  const add = (fault: PlannedFault): unknown => shuffled.splice(roll(shuffled.length + 1), 0, fault);
  for (let index = 0; index < kills; index++) add(timed(kill(index)));
  for (let index = 0; index < kills / KILLS_PER_DRAIN; index++) add(timed({ kind: "drain" }));
  // Half way, so that there are writes to lose, and the same nodes must then take more.
  return shuffled.toSpliced(shuffled.length >> 1, 0, timed({ kind: "database restart" }));
}

export function makePlan({ seed, calls, kills }: { seed: number; calls: number; kills: number }): Plan {
  const planned = faults(seed, kills);
  const length = calls + SPARE_CUSTOMERS_PER_FAULT * planned.length;
  const customers = Array.from({ length }, (_, index) => customer(seed, index));
  return { seed, calls, customers, faults: planned };
}
