import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import verify from "../../machines/verify/flow.ts";
import { isOwnOrigin } from "../../src/carriers/browser/origin.ts";
import { TOKEN_LIFE_MS } from "../../src/carriers/stream-token.ts";
import { listing, poll } from "../publishing/documents.ts";
import { apiOf } from "../publishing/node.ts";
import { eventually, PUBLIC_URL, rig } from "../support/rig.ts";
import { openStream, pageCall, streamCall } from "./page.ts";

async function twoFlows(env = {}) {
  const it = await rig([{ flow: verify, number: "+12025550100" }, ...listing(poll())], "twilio", env);
  const { api } = apiOf(it.server);
  return { ...it, api, ticket: (request = {}) => api("/browser-calls", request) };
}

/** A phone call that has answered the first question, and its fork at that step. */
async function forked(it) {
  const phone = await it.answered({ to: "+12025550199" });
  await phone.keyIn("2");
  const parent = phone.events("started")[0].runId;
  return { phone, parent, fork: (await it.api(`/runs/${parent}/fork`, {})).id };
}

test("a call goes to the flow that it names, or else to the first, and carries its wish", async () => {
  const it = await twoFlows();
  const wishes = [];
  const connect = it.server.calls.connect.bind(it.server.calls);
  it.server.calls.connect = (line) => wishes.push(line.wish) && connect(line);
  await (await pageCall(it.server, { flow: "poll", record: true })).hears("Do you drink tea?");
  await it.clock.advance(1);
  await pageCall(it.server, "");
  expect((await it.runs()).map(({ flow }) => flow)).toEqual(["verify", "poll"]);
  expect(wishes).toEqual([{ flow: "poll", record: true }, {}]);
});

test("a request that cannot be met gets no ticket, and is told why", async () => {
  const it = await twoFlows();
  for (const [request, code, error] of [
    [{ flow: "bank" }, 404, 'There is no flow "bank" here. This server has: verify, poll.'],
    [{ flow: "../bank" }, 400, "flow must be a flow's name."],
    [{ run: "7" }, 400, "run must be a run's id."],
    [{ run: randomUUID() }, 404, "There is no such run."],
    [{ record: "yes" }, 400, "record must be true or false."],
    [{ fork: "x" }, 400, "The body takes no fork."],
    ["{", 400, 'The body must be a JSON object, such as {"flow":"bank"}.'],
  ])
    expect(await it.ticket(request)).toEqual({ code, error });
});

describe("a fork", () => {
  test("is carried on from its step, speaks, and ends cleanly beside its parent", async () => {
    const it = await twoFlows();
    const { phone, fork } = await forked(it);
    const before = await phone.journal();
    const call = await pageCall(it.server, { run: fork });
    await call.hears("Milk or sugar?");
    expect([call.runId, call.frames > 0, it.server.calls.count]).toEqual([fork, true, 2]);
    await call.press("1");
    await call.closed;
    await eventually(async () => (await it.server.runtime.store.load(fork)).snapshot.caller !== "present");
    expect(await it.api(`/runs/${fork}`)).toMatchObject({ status: "done", state: "completed" });
    expect((await it.api(`/runs/${fork}/replay`)).divergence).toBeUndefined();
    expect([await phone.journal(), phone.activity]).toEqual([before, "listening"]);
    expect(it.logged.filter((line) => /"level":"?(40|50|warn|error)/.test(line))).toEqual([]);
    it.expectNoViolations();
  });

  test("takes one call, and a real caller's run takes none", async () => {
    const it = await twoFlows();
    const { parent, fork } = await forked(it);
    const refusal = async (request) => Object.values(await it.ticket(request)).join(" ");
    expect(await refusal({ run: parent })).toMatch(/^409 Only a fork can be called/);
    expect(await refusal({ run: fork, flow: "verify" })).toMatch(/^400 The run is of poll, not verify/);

    const spare = await it.ticket({ run: fork });
    const call = await pageCall(it.server, { run: fork });
    expect(await refusal({ run: fork })).toMatch(/^409 The fork has a call already/);
    const second = await streamCall(it.server, spare.streamPath);
    await second.closed;
    expect([second.events("ended"), call.events("ended")]).toMatchObject([[{ cause: "duplicate" }], []]);

    await call.hangUp();
    await eventually(async () => /^409 The fork's call is over/.test(await refusal({ run: fork })));
  });

  test("counts against MAX_CALLS, at its ticket and at its stream", async () => {
    const it = await twoFlows({ MAX_CALLS: "2" });
    const { fork } = await forked(it);
    const early = await it.ticket({ run: fork });
    await pageCall(it.server);
    expect(await it.ticket({ run: fork })).toMatchObject({ code: 503 });
    const late = await streamCall(it.server, early.streamPath);
    await late.closed;
    expect(late.runId).toBeUndefined();
  });
});

describe("the stream", () => {
  test("opens once for a ticket, within its time, and only with the wish that was signed", async () => {
    const it = await twoFlows();
    const path = async () => (await it.ticket({ flow: "poll" })).streamPath;
    const [first, second] = [await path(), await path()];
    for (const changed of [/poll/, /wish=[^&]*/, /token=.*/].map((part) => first.replace(part, "verify")))
      await expect(openStream(it.server, changed)).rejects.toThrow(/403/);
    await openStream(it.server, first, { origin: PUBLIC_URL });
    await expect(openStream(it.server, first)).rejects.toThrow(/403/);
    await it.clock.advance(TOKEN_LIFE_MS);
    await expect(openStream(it.server, second)).rejects.toThrow(/403/);
  });

  test.each([
    ["http://127.0.0.1:3000", "127.0.0.1:3000", true],
    ["http://[::1]:3000", "[::1]:3000", true],
    ["https://proxy.example", "proxy.example", true],
    ["https://proxy.example", "Proxy.example:443", true],
    [PUBLIC_URL, "127.0.0.1:3000", true],
    ["http://ringfence.example", "ringfence.example", false],
    [`${PUBLIC_URL}:8443`, "ringfence.example", false],
    [`${PUBLIC_URL}.elsewhere.example`, "ringfence.example", false],
    ["http://127.0.0.1:3001", "127.0.0.1:3000", false],
    ["http://localhost:3000", "127.0.0.1:3000", false],
    ["ftp://127.0.0.1:3000", "127.0.0.1:3000", false],
    ["http://127.0.0.1:3000", undefined, false],
    ["null", "127.0.0.1:3000", false],
    [undefined, "127.0.0.1:3000", false],
  ])("takes the origin %s at the host %s: %s", (origin, host, taken) => {
    expect(isOwnOrigin(origin, host, PUBLIC_URL)).toBe(taken);
  });
});
