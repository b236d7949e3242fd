import { fork } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { checkFlow } from "../../src/check/check.ts";
import { registryAt } from "../../src/cli/load-registry.ts";
import { CHECK_LIMIT_MS, PublisherBusyError } from "../../src/server/definitions/checks.ts";
import { Publisher } from "../../src/server/definitions/publisher.ts";
import { eventually } from "../support/rig.ts";
import { scratchFolder } from "../support/scratch.ts";
import { definitionOf, listing, poll } from "./documents.ts";
import { node } from "./node.ts";

vi.mock("../../src/check/check.ts", { spy: true });
vi.mock("node:child_process", async (original) => {
  const module = await original();
  return { ...module, fork: vi.fn(module.fork) };
});
const real = await vi.importActual("../../src/check/check.ts");

/** Its count has no bound, so its search has no end of its own. */
const endless = {
  name: "poll",
  context: { count: 0 },
  actions: { MORE: { key: "1" }, STOP: { key: "2" } },
  machine: {
    initial: "asking",
    states: {
      asking: {
        on: {
          MORE: { guard: "context.count >= 0", actions: { assign: { count: "context.count + 1" } } },
          STOP: "over",
        },
      },
      over: { type: "final" },
    },
  },
};

const ownProcess = () => eventually(() => vi.mocked(fork).mock.results[0]?.value);

async function checking() {
  const it = await node(listing(poll()));
  vi.clearAllMocks();
  return { ...it, begun: () => eventually(() => vi.mocked(checkFlow).mock.calls.length > 0) };
}

test("a search that is cut short publishes nothing", async () => {
  const it = await checking();
  vi.mocked(checkFlow).mockImplementationOnce((flow, options) =>
    real.checkFlow(flow, { ...options, maxConfigurations: 20 }),
  );
  const { code, error, report } = await it.publish(endless);
  expect([code, report.search.complete, await it.stored()]).toEqual([422, false, [[1, "serve"]]]);
  expect(error).toContain("cut short");
});

test("the server goes on working during a check, which ends at its deadline", async () => {
  const it = await checking();
  const settled = vi.fn((answer) => answer);
  const publishing = it.publish(endless).then(settled);
  await it.begun();
  const id = await it.run(["Q1_C2", "Q3_C1"]);
  expect(await it.api(`/runs/${id}`)).toMatchObject({ state: "completed" });
  expect(settled).not.toHaveBeenCalled();

  await it.clock.advance(CHECK_LIMIT_MS);
  expect(await publishing).toMatchObject({ code: 422, error: expect.stringContaining("more than 60 s") });
  expect(await it.stored()).toEqual([[1, "serve"]]);
});

test("a ninth check is turned away, and those that waited in vain are not called unsound", async () => {
  const it = await checking();
  const publisher = new Publisher(it.server.runtime, () => ({}));
  const publish = (document) => publisher.publish(definitionOf(document), "test").catch((error) => error);
  const first = publish(endless);
  await it.begun();
  const others = Array.from({ length: 8 }, (_, at) => publish(poll(`${at}?`)));
  expect((await Promise.race(others)).message).toContain("8 checks are waiting");

  await it.clock.advance(CHECK_LIMIT_MS);
  expect((await first).name).toBe("UnsoundError");
  expect((await Promise.all(others)).filter((it) => it instanceof PublisherBusyError)).toHaveLength(8);
  expect(await publish(poll("Later?"))).toEqual({ version: 2, changed: true });
});

test("a large search moves to a process of its own, which loads the registry and ends with the check", async () => {
  const file = join(scratchFolder(), "registry.ts");
  writeFileSync(
    file,
    `import { effect } from "ringfence";
    export default { effects: { send: effect(() => null, { outcomes: { sent: null } }) } };`,
  );
  const it = await node(listing(poll(), await registryAt(file)));
  vi.clearAllMocks();
  const large = structuredClone(endless);
  const { states } = large.machine;
  states.asking.on.MORE.guard = "context.count < 7000";
  states.asking.on.STOP = "sending";
  states.sending = { invoke: { src: "send", onDone: "over", onError: "over" } };
  expect(await it.publish(large)).toMatchObject({ code: 201, serving: 2 });
  expect((await ownProcess()).killed).toBe(true);
});

test.each([
  ["its deadline", (it) => it.clock.advance(CHECK_LIMIT_MS), /took more than 60 s/],
  ["a stop", (it) => it.publisher.stop(), /the server is stopping/],
  ["the system", (_, child) => child.kill("SIGKILL"), /did not end.*SIGKILL/],
])("a check whose process is ended by %s publishes nothing", async (_, end, message) => {
  const it = await checking();
  const publisher = new Publisher(it.server.runtime, () => ({}));
  const refused = publisher.publish(definitionOf(endless), "test").catch((error) => error.message);
  const child = await ownProcess();
  const exited = new Promise((resolve) => child.on("exit", (_, signal) => resolve(signal)));
  await end({ ...it, publisher }, child);
  expect([await refused, await exited]).toEqual([expect.stringMatching(message), "SIGKILL"]);
  expect(await it.stored()).toEqual([[1, "serve"]]);
});
