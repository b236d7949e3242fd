import { pause, systemClock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import { HEARTBEAT_MS, queueOf } from "../store/job-queue.ts";
import type { Runtime } from "./runtime.ts";

/** On the real clock, as the database's own limits are. */
const ASKING_MS = 2_000;
const NEXT_HEARTBEAT_MS = HEARTBEAT_MS + 500;

/** The queues of each other node that is alive. Rejects if that cannot be found out. */
async function peers({ services }: Runtime): Promise<string[][]> {
  const nodes = await withDeadline(systemClock, ASKING_MS, "The list of nodes", services.queue.liveNodes());
  return [...nodes].flatMap(([node, queues]) => (node === services.node ? [] : [queues]));
}

/** Whether another node could take a run of this flow and version. */
export async function hasPeer(runtime: Runtime, flow: string, version: number): Promise<boolean> {
  const takesIt = (queues: string[]): boolean => queues.includes(queueOf(flow, version));
  const others = await peers(runtime);
  if (others.some(takesIt)) return true;
  if (others.length === 0 || runtime.flows.some(({ name }) => name === flow)) return false;
  // A node learns its stored versions only once it has started, and lists them with its next heartbeat.
  await pause(systemClock, NEXT_HEARTBEAT_MS);
  return (await peers(runtime)).some(takesIt);
}

/** For a run that this node has refused. One with the same versions of its flow would refuse it too. */
export async function hasUnlikePeer(runtime: Runtime, flow: string, version: number): Promise<boolean> {
  const versions = (queues: string[]): string =>
    queues
      .filter((it) => it.startsWith(`${flow}/`))
      .sort()
      .join();
  const own = versions((runtime.served.get(flow) ?? []).map((it) => queueOf(flow, it)));
  return (await peers(runtime)).some(
    (queues) => queues.includes(queueOf(flow, version)) && versions(queues) !== own,
  );
}
