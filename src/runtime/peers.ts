import { withDeadline } from "../host/deadline.ts";
import { queueOf } from "../store/job-queue.ts";
import type { Runtime } from "./runtime.ts";

const ASKING_MS = 2_000;

/** Whether another node is alive that could take a run of this flow and version. Rejects if that cannot be found out. */
export async function hasPeer({ services }: Runtime, flow: string, version: number): Promise<boolean> {
  const nodes = await withDeadline(
    services.clock,
    ASKING_MS,
    "The list of nodes",
    services.queue.liveNodes(),
  );
  return [...nodes].some(
    ([node, queues]) => node !== services.node && queues.includes(queueOf(flow, version)),
  );
}
