import { randomUUID } from "node:crypto";
import {
  type RealtimeEmulator,
  type SimulatedCall,
  SimulatedTelnyx,
  SimulatedTwilio,
} from "../../src/testing/index.ts";
import { lostToVoiceDetection } from "../../src/testing/realtime/races.ts";
import { PostgresCluster } from "../postgres-cluster.ts";
import { startDatabaseTap } from "./database-tap.ts";
import type { StreamRecord, Violation } from "./facts.ts";
import { startFrontProxy } from "./front-proxy.ts";
import { startModel } from "./model.ts";
import { ServerNode } from "./node.ts";
import { type Aim, type Customer, NODES } from "./plan.ts";
import { Upstreams } from "./upstreams.ts";
import { holdsWithin } from "./wait.ts";

const PUBLIC_URL = "https://ringfence.example";
const READY_MS = 60_000;

/** An aim, and the node whose commit has met it. */
export interface Ambush {
  aim?: Aim;
  caught?: number;
}

export interface Deployment extends AsyncDisposable {
  postgres: PostgresCluster;
  nodes: ServerNode[];
  model: RealtimeEmulator;
  ambush: Ambush;
  streams: StreamRecord[];
  violations(): Violation[];
  dial(customer: Customer): Promise<SimulatedCall>;
  /** Starts the nodes that are down, and waits until all are ready. */
  mend(): Promise<void>;
}

/** Dates the doubles' violations, to within the interval, so that each can be set beside the faults. */
function dated(
  model: RealtimeEmulator,
  carriers: { violations: string[] }[],
  parts: AsyncDisposableStack,
): () => Violation[] {
  const all: Violation[] = [];
  const collect = (): Violation[] => {
    const fresh = [model, ...carriers].flatMap(({ violations }) => violations.splice(0));
    for (const text of fresh)
      if (!lostToVoiceDetection(text, model.sessions)) all.push({ at: Date.now(), text });
    return all;
  };
  parts.adopt(setInterval(collect, 50), clearInterval);
  return collect;
}

/** Everything on loopback: Postgres, the doubles, and the nodes with a proxy on either side of them. */
export async function deploy(folder: string): Promise<Deployment> {
  await using parts = new AsyncDisposableStack();
  const own = <T extends { close(): void | Promise<void> }>(part: T): T =>
    parts.adopt(part, (it) => it.close());

  const postgres = own(await PostgresCluster.create({ fsync: true }));
  const model = own(await startModel());
  const carriers = { twilio: own(await SimulatedTwilio.start()), telnyx: own(await SimulatedTelnyx.start()) };
  const settings = {
    ...model.settings,
    OPENAI_EARLY_REPLIES: "on",
    ...carriers.twilio.settings,
    ...carriers.telnyx.settings,
    PUBLIC_URL,
    ADMIN_TOKEN: randomUUID(),
    DRAIN_SECONDS: "1",
    MASTRA_TELEMETRY_DISABLED: "1",
  };

  const ambush: Ambush = {};
  const nodes: ServerNode[] = [];
  for (let index = 0; index < NODES; index++) {
    const trap = {
      get aim() {
        return ambush.aim;
      },
      spring: () => void Object.assign(ambush, { aim: undefined, caught: index }),
    };
    const tap = own(await startDatabaseTap(postgres, trap));
    const DATABASE_URL = `postgres://ringfence@127.0.0.1:${tap.port}/postgres`;
    const node = new ServerNode(`node-${index}`, folder, { ...settings, DATABASE_URL });
    nodes.push(parts.adopt(node, (it) => it.stop("SIGKILL")));
  }
  const upstreams = own(new Upstreams(nodes));
  const { url: serverUrl, streams } = own(await startFrontProxy(upstreams));
  const violations = dated(model, [carriers.twilio, carriers.telnyx], parts);

  async function mend(): Promise<void> {
    await Promise.all(nodes.map((node) => node.start()));
    if (await holdsWithin(READY_MS, () => upstreams.probe(), { everyMs: 100 })) return;
    throw new Error(`The nodes were not both ready within ${READY_MS / 1000} s.`);
  }
  await mend();

  const running = parts.move();
  return {
    postgres,
    nodes,
    model,
    ambush,
    streams,
    violations,
    mend,
    dial: ({ id, carrier }) =>
      carriers[carrier].dial({ serverUrl, publicUrl: PUBLIC_URL, from: `+15550${id}` }),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
