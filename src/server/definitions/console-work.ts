import type { Recovery } from "../../runtime/recovery.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { DefinitionStore } from "../../store/definition-store.ts";
import { queueOf } from "../../store/job-queue.ts";

const READ_MS = 5_000;

/**
 * Sets this node to work on the unlisted flows whose console runs have a live call or a job. A version's
 * queue also holds its phone calls' jobs, so it is left to any other node that works on it.
 */
export async function takeUpConsoleWork(runtime: Runtime, recovery: Recovery): Promise<void> {
  const { db, queue, node } = runtime.services;
  const found = await new DefinitionStore(db.reserved(READ_MS)).atWorkForConsole();
  const unlisted = found.filter(({ name }) => !runtime.lists(name));
  const nodes = unlisted.length > 0 ? [...(await queue.liveNodes())] : [];
  const elsewhere = nodes.flatMap(([id, queues]) => (id === node ? [] : queues));
  const wanted = new Map<string, number[]>();
  for (const name of runtime.served.keys()) if (!runtime.lists(name)) wanted.set(name, []);
  for (const { name, version } of unlisted) {
    if (elsewhere.includes(queueOf(name, version))) continue;
    if (await runtime.flowFor(name, version).catch(() => undefined))
      wanted.set(name, [...(wanted.get(name) ?? []), version]);
  }
  for (const [name, versions] of wanted) await recovery.serve(name, versions);
}
