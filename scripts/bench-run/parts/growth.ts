import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { systemClock } from "../../../src/host/clock.ts";
import type { Run } from "../../../src/runtime/run.ts";
import { Runtime } from "../../../src/runtime/runtime.ts";
import { migrate } from "../../../src/store/migrate.ts";
import { openDatabase } from "../../../src/store/open-database.ts";
import { fill } from "../../many-runs/fill.ts";
import type { Site } from "../bridge.ts";
import flow from "../bridges/flow.ts";
import { atMost, type Finding, ms, times } from "../findings.ts";
import { newDatabase } from "../new-database.ts";
import { median, timed } from "../statistics.ts";
import { type SteadyOptions, steady } from "./steady.ts";

/** Two timings of the same work differ by up to this much. */
const NOISE = 1.15;
const JOURNAL = 1_000;
const STORED = 10_000;
const STEPS = 200;
const READS = 9;

async function runtimeWith(runs: number, site: Site, parts: AsyncDisposableStack): Promise<Runtime> {
  const url = await newDatabase(site.databaseUrl, parts);
  const db = parts.adopt(await openDatabase({ url }, systemClock), (it) => it.close());
  await migrate(db);
  await fill(db, runs, runs / 10);
  await db.query("vacuum analyze");
  const log = pino({ level: "warn" }, process.stderr);
  return parts.adopt(await Runtime.open(db, [flow], systemClock, log), (it) => it.close());
}

async function takeStep(run: Run): Promise<void> {
  const [id, { turn }] = [randomUUID(), run.view];
  const envelope = { id, source: "model", reason: "", correlationId: id } as const;
  const { verdict } = await run.send({ kind: "action", action: "NEXT", params: {}, turn, ...envelope });
  if (!verdict.accepted) throw new Error(`A step was refused: ${verdict.hint}`);
}

async function runOf(runtime: Runtime, steps = 0): Promise<Run> {
  const held = await runtime.start(flow, { carrier: "twilio", callId: randomUUID(), from: "", to: "" });
  if (!held) throw new Error("A run did not start.");
  for (let step = 0; step < steps; step++) await takeStep(held.run);
  return held.run;
}

/** The small case and the large take turns, so that both meet the same machine. */
async function ratio<T>(
  figure: string,
  limit: number,
  tries: number,
  cases: [T, T],
  work: (it: T) => Promise<unknown>,
): Promise<Finding> {
  const [small, large]: [number[], number[]] = [[], []];
  while (small.length < tries) {
    small.push(await timed(() => work(cases[0])));
    large.push(await timed(() => work(cases[1])));
  }
  const finding = atMost(figure, median(large) / median(small), limit * NOISE, times);
  return { ...finding, measured: `${finding.measured} (${ms(median(small))}, ${ms(median(large))})` };
}

async function stored(site: Site): Promise<Finding[]> {
  await using parts = new AsyncDisposableStack();
  const [few, many] = [await runtimeWith(STORED, site, parts), await runtimeWith(10 * STORED, site, parts)];
  const journals: [Run, Run] = [await runOf(few, JOURNAL), await runOf(few, 10 * JOURNAL)];
  const span = (count: number): string =>
    [count, 10 * count].map((it) => it.toLocaleString("en-US")).join(" to ");
  return [
    await ratio(`Reading a journal, ${span(JOURNAL)} steps long`, 10, READS, journals, (run) =>
      run.journal(),
    ),
    await ratio(`One step, ${span(JOURNAL)} steps in`, 1, STEPS, journals, takeStep),
    await ratio(`Starting a run, ${span(STORED)} runs stored`, 1, STEPS, [few, many], (it) => runOf(it)),
    await ratio(
      `One step, ${span(STORED)} runs stored`,
      1,
      STEPS,
      [await runOf(few), await runOf(many)],
      takeStep,
    ),
  ];
}

/** What ten times the calls, the journal or the stored runs cost. */
export async function growth(site: Site, options: SteadyOptions): Promise<Finding[]> {
  const calls = Math.ceil(options.calls / 10);
  const few = await steady("ringfence", site, { ...options, calls });
  const many = await steady("ringfence", site, { ...options, calls: 10 * calls });
  const cpu =
    (10 * calls * many.cpuPerCallSecond - many.idleCpuPerSecond) /
    (calls * few.cpuPerCallSecond - few.idleCpuPerSecond);
  return [
    atMost(`CPU above idle, ${calls} to ${10 * calls} calls`, cpu, 10 * NOISE, times),
    ...(await stored(site)),
  ];
}
