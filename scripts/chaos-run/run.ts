import { setTimeout as sleep } from "node:timers/promises";
import { systemClock } from "../../src/host/clock.ts";
import type { Database } from "../../src/store/database.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { RunStore } from "../../src/store/run-store.ts";
import { openAccounts, readBooks } from "./bank.ts";
import { makeCall } from "./caller.ts";
import { type Deployment, deploy } from "./deployment.ts";
import type { CallRecord, Facts, FaultRecord, RunRecord } from "./facts.ts";
import { acknowledgedCalls } from "./model.ts";
import type { Plan } from "./plan.ts";
import { strike } from "./strike.ts";
import { holdsWithin } from "./wait.ts";

const CALLS_AT_ONCE = 8;
/** About one call's length over all the lines, so that a kill finds calls at every stage. */
const STAGGER_MS = 1_000;
/** So that an outage does not use up the customers. */
const REDIAL_MS = 1_000;
/** Time for the sweep that ends a run whose stream never came back, and for an effect's recovery. */
const REST_MS = 150_000;
const TURN_LIMIT_MS = 300_000;

export interface RunOptions {
  /** For the nodes' logs. */
  folder: string;
  signal: AbortSignal;
  progress(line: string): void;
}

async function withDatabase<T>({ postgres }: Deployment, work: (db: Database) => Promise<T>): Promise<T> {
  const db = await openDatabase({ url: `${postgres.url}/postgres` }, systemClock);
  return work(db).finally(() => db.close());
}

async function readRuns(db: Database): Promise<RunRecord[]> {
  const store = new RunStore(db);
  const runs: RunRecord[] = [];
  for (const { id } of await db.query<{ id: string }>("select id from ringfence_runs order by started_at")) {
    const run = await store.load(id);
    if (run) runs.push({ ...run, journal: await store.journal(id) });
  }
  return runs;
}

/** Keeps the lines busy until enough calls have been answered and every fault has had its turn. */
async function callAndStrike(
  deployment: Deployment,
  plan: Plan,
  { signal, progress }: RunOptions,
): Promise<Pick<Facts, "calls" | "faults">> {
  const calls: CallRecord[] = [];
  const faults: FaultRecord[] = [];
  const waiting = [...plan.customers];
  let made = 0;
  let striking = plan.faults.length > 0;

  async function line(index: number): Promise<void> {
    await sleep(index * STAGGER_MS, undefined, { signal });
    while ((striking || made < plan.calls) && !signal.aborted) {
      const customer = waiting.shift();
      if (!customer) return;
      made++;
      const call = await makeCall(customer, () => deployment.dial(customer));
      calls.push(call);
      if (call.outcome === "unanswered") made--;
      if (call.outcome === "unanswered" || call.outcome === "cut off") await sleep(REDIAL_MS);
    }
  }

  async function strikeAll(): Promise<void> {
    for (const [index, planned] of plan.faults.entries()) {
      const due = (plan.calls * (index + 1)) / (plan.faults.length + 1);
      await holdsWithin(TURN_LIMIT_MS, () => made >= due || waiting.length === 0, { signal });
      const fault = await strike(deployment, planned, signal);
      if (fault) faults.push(fault);
      const what = [planned.kind, planned.aim?.target, !fault && "missed"].filter(Boolean).join(", ");
      progress(`Fault ${index + 1} of ${plan.faults.length}, at call ${made}: ${what}`);
    }
  }

  const struck = strikeAll().finally(() => {
    striking = false;
  });
  await Promise.all([struck, ...Array.from({ length: CALLS_AT_ONCE }, (_, index) => line(index))]);
  return { calls, faults };
}

/** Carries a plan out, and gathers what came of it. It judges nothing. */
export async function runChaos(plan: Plan, options: RunOptions): Promise<Facts> {
  const { folder, signal, progress } = options;
  await using deployment = await deploy(folder);
  await withDatabase(deployment, (db) => openAccounts(db, plan.customers));
  const { calls, faults } = await callAndStrike(deployment, plan, options);

  progress("Waiting for every run to come to rest.");
  return await withDatabase(deployment, async (db) => {
    const active = "select from ringfence_runs where status = 'active' limit 1";
    await holdsWithin(REST_MS, async () => (await db.query(active)).length === 0, { everyMs: 250, signal });
    // So that nothing is written between the reading of one table and the next.
    await Promise.all(deployment.nodes.map((node) => node.stop("SIGTERM")));
    return {
      plan,
      calls,
      faults,
      streams: deployment.streams,
      runs: await readRuns(db),
      ...(await readBooks(db)),
      acknowledged: acknowledgedCalls(deployment.model),
      violations: deployment.violations(),
      badExits: deployment.nodes.flatMap(({ badExits }) => badExits),
    };
  });
}
