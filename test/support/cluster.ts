import { EventEmitter, once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { RunStore } from "../../src/store/run-store.ts";
import { newPostgresUrl } from "./databases.ts";
import { rig } from "./rig.ts";

const ADMIN_TOKEN = "one-token-for-all-nodes";

/** A loopback TCP hop. `portFor` is given a connection's first bytes, and says where it goes. */
async function hop(portFor) {
  const pairs = new Set();
  const self = {
    down: false,
    /** `sides` may leave one end open, as a network that fails in silence does. */
    cut(port, sides = ["near", "far"]) {
      for (const pair of pairs) {
        if (port !== undefined && pair.port !== port) continue;
        pair.near.unpipe().removeAllListeners("close");
        pair.far.unpipe().removeAllListeners("close").resume();
        for (const side of sides) pair[side].destroy();
      }
    },
  };
  const listener = createServer({ noDelay: true }, (near) => {
    near.on("error", () => {});
    near.once("data", (first) => {
      const port = self.down ? undefined : portFor(first.toString("latin1"));
      if (!port) return near.destroy();
      const far = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
      far.write(first);
      near.on("close", () => far.end()).pipe(far);
      far.on("close", () => near.end()).pipe(near);
      pairs.add({ near, far, port });
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    self.cut();
    listener.close();
  });
  return Object.assign(self, { port: listener.address().port });
}

const portOf = (url) => Number(new URL(url).port);
const through = (url, { port }) => url.replace(`:${portOf(url)}`, `:${port}`);

/** A node's view of the shared clock. Once it has crashed no timer fires, until they are all rushed to clean up. */
function mortal(clock) {
  const waiting = new Set();
  let rushedMs = 0;
  const self = {
    state: "alive",
    now: () => clock.now() + rushedMs,
    after(ms, callback) {
      const timer = () => waiting.delete(timer) && callback();
      waiting.add(timer);
      const cancel = clock.after(ms, () => self.state === "alive" && timer());
      return () => void (waiting.delete(timer) && cancel());
    },
    rush() {
      rushedMs += 60_000;
      for (const timer of [...waiting]) timer();
    },
  };
  return self;
}

/**
 * `rig`, with two nodes that share only Postgres behind a proxy. Requests and streams go to `steer(head)`,
 * which gives a node and is by default the first that is up. `flows` is one flow, or one for each node.
 */
export async function cluster(flows, carrierName = "twilio", env = {}) {
  const url = await newPostgresUrl();
  const db = await openDatabase({ url }, systemClock);
  onTestFinished(() => db.close());
  const nodes = [];
  const up = () => nodes.filter(({ crashed }) => !crashed);
  const control = { steer: () => up()[0] };
  const proxy = await hop((head) => control.steer(head)?.port);
  const calls = Object.assign(new EventEmitter(), {
    finished: () => Promise.all(up().map(({ server }) => server.calls.finished())),
  });
  let addNode = async (_flow) => ({});

  async function start({ environment, clock: shared, log }) {
    const apiSetting = `${carrierName.toUpperCase()}_API_URL`;
    addNode = async (flow) => {
      const [database, api] = await Promise.all(
        [url, environment[apiSetting]].map((it) => hop(() => portOf(it))),
      );
      const own = {
        ADMIN_TOKEN,
        DATABASE_URL: through(url, database),
        [apiSetting]: through(environment[apiSetting], api),
      };
      const clock = mortal(shared);
      const settings = readSettings({ ...environment, ...own });
      const server = await startServer({ flow, settings, clock, log: log.child({ node: nodes.length }) });
      const node = {
        server,
        port: portOf(server.url),
        crashed: false,
        /** Its events are no longer taken for the call's. */
        muted: false,
        /** The causes with which its own calls have ended. */
        ends: [],
        /** Until `reachDatabase`. */
        loseDatabase() {
          database.down = true;
          database.cut();
        },
        reachDatabase() {
          database.down = false;
        },
        /** Its REST API, until `reachCarrier`. */
        loseCarrier() {
          api.down = true;
          api.cut();
        },
        reachCarrier() {
          api.down = false;
        },
        /** The carrier sees its streams to this node end, and the node does not. */
        loseStreams: () => proxy.cut(node.port, ["near"]),
        /** As `kill -9` looks from outside. */
        crash() {
          node.crashed = true;
          clock.state = "dead";
          node.loseDatabase();
          node.loseCarrier();
          proxy.cut(node.port);
        },
        async stop() {
          const rushing = setInterval(clock.rush, node.crashed ? 10 : 5_000);
          await server.close().finally(() => clearInterval(rushing));
          node.crashed = true;
        },
      };
      server.calls.on("event", (event, details) => {
        if (node.crashed || node.muted) return;
        if (event.type === "ended") node.ends.push(event.cause);
        if (!["taken_over", "handed_over", "duplicate"].includes(event.cause))
          calls.emit("event", event, details);
      });
      onTestFinished(() => node.stop());
      nodes.push(node);
      return node;
    };
    for (const flow of Array.isArray(flows) ? flows : [flows, flows]) await addNode(flow);
    const store = new RunStore(db);
    return { url: `http://127.0.0.1:${proxy.port}`, adminToken: ADMIN_TOKEN, runtime: { store }, calls };
  }

  const it = await rig(undefined, carrierName, env, { db, start });
  return Object.assign(it, {
    nodes,
    addNode: (flow) => addNode(flow),
    steer(choose) {
      control.steer = typeof choose === "function" ? choose : () => choose;
    },
  });
}
