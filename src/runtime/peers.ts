import { systemClock } from "../host/clock.ts";
import { withDeadline } from "../host/deadline.ts";
import { queueOf } from "../store/job-queue.ts";
import { queuesOf, type Runtime } from "./runtime.ts";

/** On the real clock, as the database's own limits are. */
const ASKING_MS = 2_000;

/** The queues of each other node that is alive and works on this one. Rejects if that cannot be found out. */
async function peersOn({ services }: Runtime, queue: string): Promise<string[][]> {
  const nodes = await withDeadline(systemClock, ASKING_MS, "The list of nodes", services.queue.liveNodes());
  return [...nodes].flatMap(([node, queues]) =>
    node !== services.node && queues.includes(queue) ? [queues] : [],
  );
}

/** Whether another node could take a run of this flow and version. */
export async function hasPeer(runtime: Runtime, flow: string, version: number): Promise<boolean> {
  return (await peersOn(runtime, queueOf(flow, version))).length > 0;
}

/** For a run that this node has refused. One with the same versions of its flow would refuse it too. */
export async function hasUnlikePeer(runtime: Runtime, flow: string, version: number): Promise<boolean> {
  const versions = (queues: string[]): string =>
    queues
      .filter((it) => it.startsWith(`${flow}/`))
      .sort()
      .join();
  const own = versions(queuesOf(runtime.flows));
  return (await peersOn(runtime, queueOf(flow, version))).some((queues) => versions(queues) !== own);
}
