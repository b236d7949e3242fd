import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, test } from "vitest";
import { readSettings } from "../../src/server/settings.ts";
import { addOperator, node } from "../approvals/node.ts";
import { act, eventually, rig } from "../support/rig.ts";
import { act as actOn } from "../support/runtimes.ts";
import { errand } from "../workflows/errand.ts";
import { collector } from "./collector.ts";
import { desk } from "./desk.ts";

async function wholeCall(environment) {
  const it = await rig(desk, "twilio", environment);
  const call = await it.answered();
  await call.turn("next", [act("NEXT")]);
  await call.turn("save", [act("SAVE")]);
  await call.keyIn("9");
  await call.over();
  expect(await it.runs()).toMatchObject([{ status: "done" }]);
  return { ...it, journal: await call.journal(), runId: call.events("started")[0].runId };
}

test("a run is one trace, with each turn's work under it, and all of it is sent by the end of a stop", async () => {
  const otlp = await collector();
  const { server, journal, runId } = await wholeCall({
    ...otlp.settings,
    OTEL_SERVICE_NAME: "front-desk",
    OTEL_EXPORTER_OTLP_HEADERS: "x-team=night%20shift",
  });
  await server.close();

  const spans = otlp.spans();
  const line = (span) => (span ? [...line(spans.find(({ id }) => id === span.parentId)), span.name] : []);
  expect(otlp.requests[0].headers["x-team"]).toBe("night shift");
  expect(new Set(spans.map(({ traceId, service }) => `${service} ${traceId}`))).toEqual(
    new Set([`front-desk ${runId.replaceAll("-", "")}`]),
  );
  expect(new Set(spans.map((span) => line(span)[0]))).toEqual(new Set(["run"]));
  expect(spans.filter(({ name }) => name === "step").map(({ seq }) => seq)).toEqual(
    journal.map((it) => it.seq),
  );

  const { correlationId } = journal.find(({ input }) => input.action === "SAVE").input;
  const saving = spans.filter((span) => span.correlation_id === correlationId);
  expect(new Set(saving.map((span) => line(span).join()))).toEqual(
    new Set(["", ",reply", ",tool", ",step", ",effect"].map((last) => `run,call,turn${last}`)),
  );
  expect(saving.filter(({ failure }) => failure)).toMatchObject([
    { name: "effect", effect: "save", failure: "failed" },
    { name: "step", event: "save", failure: "failed" },
  ]);
  expect(saving.find(({ name }) => name === "turn")).toMatchObject({ via: "speech", state: "second" });
});

test("two nodes add to one trace, and neither sends the other's steps", async () => {
  const otlp = await collector();
  const first = await node(desk, { env: otlp.settings });
  const second = await node(desk, { db: first.db, clock: first.clock, env: otlp.settings });
  const call = await first.ring();
  await call.act("NEXT");
  await first.clock.advance(2_000);
  await second.runtime.use(call.run.id, (run) => actOn(run, "END"));
  await call.run.refresh();
  await first.close();
  await second.close();

  const [root, ...steps] = otlp.spans().sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0));
  expect(root).toMatchObject({ name: "run", status: "done", ms: 2_000 });
  expect(steps.map(({ seq, traceId, parentId }) => [seq, traceId, parentId])).toEqual(
    [1, 2, 3].map((seq) => [seq, root.traceId, root.id]),
  );
});

test("a child run has a trace of its own, which links to its parent's", async () => {
  const otlp = await collector();
  const flow = errand();
  const it = await node(flow, { env: otlp.settings });
  const { run } = await it.runtime.launch(flow);
  const clerk = await addOperator(it, "clerk", ["approve"]);
  await clerk.approve(await eventually(async () => (await clerk.waiting())[0]));
  await eventually(() => run.snapshot.status === "done");
  await it.close();

  const rootOf = (name) => otlp.spans().find((span) => span.name === "run" && span.flow === name);
  const [parent, child] = [rootOf("errand"), rootOf("permit")];
  expect(child.traceId).not.toBe(parent.traceId);
  expect(child.links).toEqual([[parent.traceId, parent.id]]);
});

test.each(["is gone", "never answers", "refuses"])(
  "a collector that %s harms no call or stop",
  async (fault) => {
    const otlp = await collector(fault === "refuses" ? 400 : 0);
    if (fault === "is gone") otlp.close();
    const { server, logged, expectNoViolations } = await wholeCall(otlp.settings);
    await server.close();
    expectNoViolations();
    const complaints = () => logged.filter((line) => line.includes("The collector does not take traces"));
    if (fault === "never answers") expect(otlp.requests).not.toEqual([]);
    else expect(await eventually(() => complaints().length)).toBe(1);
  },
);

test("OpenTelemetry is loaded only when an endpoint is set", async () => {
  const url = (path) => JSON.stringify(new URL(`../../src/server/${path}`, import.meta.url).href);
  const script = `
    import { registerHooks } from "node:module";
    let loaded = false;
    registerHooks({ resolve(name, context, next) {
      loaded ||= name.startsWith("@opentelemetry/sdk");
      return next(name, context);
    } });
    await import(${url("server.ts")});
    const { openMonitor } = await import(${url("monitoring/monitor.ts")});
    const { readSettings } = await import(${url("settings.ts")});
    for (const environment of [{}, ${JSON.stringify((await collector()).settings)}]) {
      const monitor = await openMonitor({ services: {}, flows: [], lists: () => true }, readSettings(environment));
      await monitor.close();
      console.log(loaded);
    }`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout).toBe("false\ntrue\n");
});

describe("the settings", () => {
  const OTEL_EXPORTER_OTLP_ENDPOINT = "http://localhost:4318";
  const traces = (more) => readSettings({ OTEL_EXPORTER_OTLP_ENDPOINT, ...more }).traces;

  test.each([
    [{}, "http://localhost:4318/v1/traces"],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "https://localhost/otlp/" }, "https://localhost/otlp/v1/traces"],
    [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://localhost:9/spans" }, "http://localhost:9/spans"],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "" }, undefined],
    [{ OTEL_SDK_DISABLED: "TRUE" }, undefined],
    [{ OTEL_TRACES_EXPORTER: "none" }, undefined],
  ])("%j send to %s", (more, url) => {
    expect(traces(more)?.url).toBe(url);
  });

  test.each([
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "localhost:4318" }, /ENDPOINT must be an http or https address/],
    [{ OTEL_EXPORTER_OTLP_HEADERS: "Bearer s3cret" }, /HEADERS must be name=value pairs(?!.*s3cret)/],
    [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, /Set it to http\/protobuf/],
  ])("%j are of no use, and the problem is named", (more, problem) => {
    expect(traces(more)).toEqual({ problem: expect.stringMatching(problem) });
  });

  test("that are of no use leave the server running, with the problem in its log", async () => {
    const it = await node(desk, { env: { OTEL_EXPORTER_OTLP_ENDPOINT: "localhost:4318" } });
    expect(it.logged.join()).toMatch(/must be an http or https address.*Traces are off/);
  });
});
