import { expect, test, vi } from "vitest";
import { checkFlow } from "../../src/check/check.ts";
import { CHECK_LIMIT_MS, Publisher, PublisherBusyError } from "../../src/server/definitions/publisher.ts";
import { eventually } from "../support/rig.ts";
import { definitionOf, listing, poll } from "./documents.ts";
import { node } from "./node.ts";

vi.mock("../../src/check/check.ts", { spy: true });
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

async function checking() {
  const it = await node(listing(poll()));
  vi.mocked(checkFlow).mockClear();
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

test("a server that stops gives its check up", async () => {
  const it = await checking();
  void it.publish(endless).catch(() => {});
  await it.begun();
  await it.server.close();
  await expect(vi.mocked(checkFlow).mock.results[0].value).rejects.toThrow("the server is stopping");
});
