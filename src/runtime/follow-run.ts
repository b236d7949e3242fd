import { childKeys } from "../core/child.ts";
import type { Flow } from "../core/flow.ts";
import type { Snapshot } from "../core/snapshot.ts";
import { endingOf } from "../core/stop.ts";
import { pause, systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { withDeadline } from "../host/deadline.ts";
import { childId, seeToChild } from "./children.ts";
import { dueWork, HEAD_START_MS } from "./due-work.ts";
import type { Recovery } from "./recovery.ts";
import type { JournalEntry, Run } from "./run.ts";
import type { Runtime } from "./runtime.ts";
import { resumeEffects } from "./takeover.ts";

/** On the real clock, as heartbeats are. A node that was killed counts as alive for 6 s. */
const LAPSE_MS = 8_000;
const POLL_MS = 500;
/** How long open effects have to end, once the brake holds. */
export const GRACE_MS = 10_000;

export interface Member {
  id: string;
  flow: Flow;
  snapshot: Snapshot;
}

export interface Onlooker {
  /** Each step of the run and its children, in order. */
  step(entry: JournalEntry, run: Member): void;
  /** Told again and again, of each that has not ended. */
  standing(run: Member): void;
}

export interface Followed {
  /** `parked`: `run` is that one, and may be a child. `idle`: only a model's action could move it on. */
  why: "ended" | "parked" | "idle" | "halted";
  run: Member;
}

/** Only one process can open the embedded database. */
async function othersAlive({ services: { db, queue, node } }: Runtime): Promise<Set<string>> {
  return new Set(db.shared ? [...(await queue.liveNodes()).keys()].filter((it) => it !== node) : []);
}

/** Makes this process the holder of a run with no call. Rejects with a `ConfigError` if a live one is. */
export async function claimRun(runtime: Runtime, id: string): Promise<void> {
  const { store, node } = runtime.services;
  for (const until = systemClock.now() + LAPSE_MS; ; await pause(systemClock, POLL_MS)) {
    const stored = await store.load(id);
    if (!stored) throw new ConfigError(`There is no run ${id}.`);
    const taken = stored.holder !== null && (await othersAlive(runtime)).has(stored.holder);
    if (!taken && (await store.handOver(id, stored.holder, node))) return;
    if (systemClock.now() >= until)
      throw new ConfigError(
        `Another process is running ${id}. Stop that one, or start another run with --new.`,
      );
  }
}

function isIdle({ effects, timers, approval }: Snapshot): boolean {
  return !approval && Object.keys({ ...effects, ...timers }).length === 0;
}

/**
 * Sees one run with no call and its children through, in a process that takes up no other run's work. The run must
 * be claimed. Of one that is `resumed`, earlier steps are not told. It ends early once the runtime's brake holds.
 */
export async function followRun(
  { runtime, recovery }: { runtime: Runtime; recovery: Recovery },
  id: string,
  onlooker: Onlooker,
  resumed = false,
): Promise<Followed> {
  const { store, clock } = runtime.services;
  const told = new Map<string, number>();
  const cancels = new Map<string, () => void>();
  let woken = Promise.withResolvers<void>();

  /** The run first, and then the children that it waits for. */
  async function look(runId: string, takeUp: boolean): Promise<Member[]> {
    const { run, release } = await runtime.take(runId);
    cancels.get(runId)?.();
    const unsubscribe = run.subscribe(() => woken.resolve());
    cancels.set(runId, () => [unsubscribe(), release()]);
    if (takeUp) {
      told.set(runId, (await store.load(runId))?.seq ?? 0);
      await resumeEffects(run, await othersAlive(runtime));
    }
    if (runtime.brake.steps > 0) await doOverdue(run);
    const member = { id: runId, flow: run.flow, snapshot: run.snapshot };
    const lookAt = async (key: string): Promise<Member[]> => {
      const child = childId({ runId, key });
      return (await store.load(child)) ? look(child, takeUp) : [];
    };
    for (const entry of await store.journal(runId, told.get(runId))) {
      told.set(runId, entry.seq);
      const ended = entry.commands.flatMap((it) => (it.kind === "stop_effect" ? it.key : []));
      for (const key of entry.input.kind === "effect" ? [entry.input.key, ...ended] : ended) {
        if (run.flow.children.length === 0) break;
        for (const it of await lookAt(key)) forget(it.id);
      }
      onlooker.step(entry, member);
    }
    const family = [member];
    for (const key of childKeys(member.snapshot)) {
      // Its job would wait for a server.
      if (takeUp) await seeToChild(runtime, run, key);
      family.push(...(await lookAt(key)));
    }
    return family;
  }

  function forget(runId: string): void {
    cancels.get(runId)?.();
    cancels.delete(runId);
  }

  /** What a server would get as jobs: far timers, and the work of a process that has gone. */
  async function doOverdue(run: Run): Promise<void> {
    for (const work of dueWork(run.flow, run.snapshot)) {
      const open = work.kind === "effect" && run.snapshot.effects[work.key];
      if (clock.now() < work.dueAt + HEAD_START_MS || (open && run.jobs.isRunning(work.key, open))) continue;
      await recovery.handle({ runId: run.id, name: work.name });
    }
  }

  try {
    for (let takeUp = resumed; ; takeUp = false) {
      woken = Promise.withResolvers();
      const halted = runtime.brake.steps <= 0 && !takeUp;
      if (halted)
        await withDeadline(systemClock, GRACE_MS, "Effects", runtime.idle()).catch(() => runtime.abort());
      const family = (await look(id, takeUp)) as [Member, ...Member[]];
      const [run] = family;
      const going = family.filter(({ snapshot }) => !endingOf(snapshot));
      const parked = going.find(({ snapshot }) => snapshot.status === "parked");
      const idle = going.find(({ snapshot }) => isIdle(snapshot));
      if (endingOf(run.snapshot)) return { why: "ended", run };
      if (parked) return { why: "parked", run: parked };
      if (idle) return { why: "idle", run: idle };
      if (halted) return { why: "halted", run };
      for (const it of going) onlooker.standing(it);
      const cancel = systemClock.after(POLL_MS, woken.resolve);
      await woken.promise.finally(cancel);
    }
  } finally {
    for (const runId of [...cancels.keys()]) forget(runId);
  }
}
