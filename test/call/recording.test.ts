import { defineFlow, digits, secret } from "ringfence";
import { describe, expect, test } from "vitest";
import { decodeMulaw } from "../../src/audio/g711.ts";
import { LOOK_BACK_MS, MARGIN_MS } from "../../src/call/tape/hush.ts";
import { CHUNK_MS } from "../../src/call/tape/tape.ts";
import { STOCK_LINES } from "../../src/core/stock-lines.ts";
import { takeAction } from "../../src/membrane/membrane.ts";
import { expire } from "../../src/store/erasure.ts";
import { cluster } from "../support/cluster.ts";
import { newDatabase } from "../support/databases.ts";
import { act, CARRIERS, eventually, rig, silence, tone } from "../support/rig.ts";
import { pageCall } from "./page-caller.ts";

const ON = { RECORD_CALLS: "all" };
const [BEFORE, SECRET, AFTER] = [700, 1_300, 2_100];

const door = (options) =>
  defineFlow({
    name: "door",
    actions: { ID: { params: { id: digits(2) } }, PIN: { params: { pin: secret(digits(4), options) } } },
    machine: {
      initial: "id",
      states: { id: { on: { ID: "pin" } }, pin: { on: { PIN: "inside" } }, inside: { on: { ID: "pin" } } },
    },
  });

/** The start, in ms, of each 10 ms that holds this pitch. */
function heardAt(samples, hz) {
  const times = [];
  for (let at = 0; at + 80 <= samples.length; at += 80) {
    const part = (wave) =>
      samples.subarray(at, at + 80).reduce((sum, x, i) => sum + x * wave((2 * Math.PI * hz * i) / 8000), 0);
    if (Math.hypot(part(Math.sin), part(Math.cos)) > 4) times.push(at / 8);
  }
  return times;
}
const msOf = (samples, hz) => heardAt(samples, hz).length * 10;
const loudMs = (samples) => samples.filter(Boolean).length / 8;
const expectAbout = (ms, expected, within = 40) =>
  expect(Math.abs(ms - expected), `${ms} for ${expected}`).toBeLessThanOrEqual(within);

function get({ server }, path, init = {}) {
  return fetch(`${server.url}/api${path}`, {
    headers: { authorization: `Bearer ${server.adminToken}` },
    ...init,
  });
}

async function recordingOf(it, call) {
  const path = `/runs/${call.events("started")[0].runId}/recording`;
  const { recording } = await (await get(it, path)).json();
  if (!recording) return null;
  const response = await get(it, `${path}.wav`);
  const wav = Buffer.from(await response.arrayBuffer());
  const side = (channel) =>
    Float32Array.from(
      { length: (wav.length - 44) / 4 },
      (_, at) => wav.readInt16LE(44 + at * 4 + channel * 2) / 32768,
    );
  const offset = (time) => time - Date.parse(recording.startedAt);
  return { ...recording, response, wav, caller: side(0), agent: side(1), offset };
}

/** The caller's side as the table has it. */
async function storedCaller(it) {
  const rows = await it.db.query("select caller from ringfence_sound order by starts_at");
  return decodeMulaw(Buffer.concat(rows.map(({ caller }) => caller)));
}

/** Lets the server take in each frame before the clock moves on, as a real line does. */
async function sound(it, call, ...parts) {
  await call.play(Buffer.concat(parts));
  await it.db.query("select");
}

async function say(it, call, hz) {
  await sound(it, call, tone(400, hz), silence(700));
  await call.quiet();
}

async function hangUp(it, call) {
  await sound(it, call, silence(MARGIN_MS + 300));
  await call.phone.hangUp();
  await call.over();
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("both sides are recorded before and after a keyed PIN, and neither during it", async () => {
    const it = await rig(door(), carrier, { RECORD_CALLS: "bank, door" });
    const call = await it.answered();
    const spokeAt = it.clock.now();
    await say(it, call, BEFORE);
    await call.turn("twelve", [act("ID", { id: "12" })]);
    await sound(it, call, silence(1_500), tone(200, SECRET), silence(1_100));
    await call.keyIn("4321#");
    await sound(it, call, tone(200, SECRET), silence(2_000));
    await say(it, call, AFTER);
    await hangUp(it, call);

    const stored = await storedCaller(it);
    expect(msOf(stored, SECRET)).toBe(0);
    for (const hz of [BEFORE, AFTER]) expectAbout(msOf(stored, hz), 400);
    const { caller, agent, offset, silenced, durationMs } = await recordingOf(it, call);
    const [, asked, given, ended] = (await call.journal()).map(({ input }) => offset(input.at));
    expect(caller).toEqual(stored);
    expectAbout(heardAt(caller, BEFORE)[0], offset(spokeAt), 200);
    expect(durationMs).toBe(ended);
    expect(silenced[0].from).toBeLessThanOrEqual(asked);
    expect(silenced[0].to).toBeGreaterThan(given);
    const parts = [
      agent.subarray(0, asked * 8),
      agent.subarray(asked * 8, given * 8),
      agent.subarray(given * 8),
    ];
    expect(parts.map((part) => loudMs(part) > 0)).toEqual([true, false, true]);
    it.expectNoViolations();
  });

  test("the tones of a PIN that is keyed early are left out, however they lie to their events", async () => {
    const it = await rig(door(), carrier, ON);
    const call = await it.answered();
    await say(it, call, BEFORE);
    // This key is held down across the write of the first chunk, and is reported when it is let go.
    await sound(it, call, silence(2_000), tone(2_600, SECRET));
    await call.phone.press("4");
    await sound(it, call, silence(1_200), tone(200, SECRET), silence(1_200));
    await call.phone.press("#");
    await sound(it, call, silence(400), tone(1_600, SECRET), silence(3_200));
    await call.quiet();
    await say(it, call, AFTER);
    // The caller hangs up before this key is reported.
    await sound(it, call, silence(1_000), tone(100, SECRET));
    await call.phone.hangUp();
    await call.over();

    const stored = await storedCaller(it);
    expect(msOf(stored, SECRET)).toBe(0);
    for (const hz of [BEFORE, AFTER]) expectAbout(msOf(stored, hz), 400);
  });

  test("a spoken PIN is left out, with speech that runs on past its state", async () => {
    const it = await rig(door({ spoken: true }), carrier, ON);
    const call = await it.answered();
    await call.turn("twelve", [act("ID", { id: "12" })]);
    await sound(it, call, tone(600, SECRET));
    await it.server.runtime.use(call.events("started")[0].runId, (run) =>
      takeAction(
        run,
        { id: "a", action: "PIN", params: { pin: "4321" }, reason: "", source: "keypad" },
        { turn: run.view.turn, correlationId: "c" },
      ),
    );
    expect(call.state).toBe("inside");
    await sound(it, call, tone(2_000, SECRET), silence(900), tone(600, SECRET), silence(2_400));
    await call.quiet();
    await say(it, call, AFTER);
    await hangUp(it, call);

    const stored = await storedCaller(it);
    expect(msOf(stored, SECRET)).toBe(0);
    expectAbout(msOf(stored, AFTER), 400);
  });

  test("of a reply that the caller cuts off, only what played is recorded", async () => {
    const it = await rig(door(), carrier, ON);
    it.script.push([{ say: "A long greeting.", ms: 8_000 }], [{ say: "Yes?", ms: 500 }]);
    const call = await it.dial();
    await call.playUntil(() => call.phone.playedMs >= 1_000);
    await call.turn("wait");
    await hangUp(it, call);
    expect(call.phone.clears).toBe(1);
    expectAbout(loudMs((await recordingOf(it, call)).agent), call.phone.playedMs, 150);
  });

  test("another node carries the recording on, and the gap keeps its length", async () => {
    const it = await cluster(door(), carrier, ON);
    const call = await it.answered();
    const first = it.clock.now();
    await say(it, call, BEFORE);
    await sound(it, call, silence(CHUNK_MS + LOOK_BACK_MS - 1_000));
    await eventually(async () => (await storedCaller(it)).length > 0);
    it.nodes[0].crash();
    await call.playUntil(() => call.said().some((text) => text.includes(STOCK_LINES.reconnected)));
    await call.quiet();
    const second = it.clock.now();
    await say(it, call, AFTER);
    await hangUp(it, call);

    const { caller, offset } = await recordingOf(it, call);
    expectAbout(heardAt(caller, BEFORE)[0], offset(first), 200);
    expectAbout(heardAt(caller, AFTER)[0], offset(second), 200);
  });
});

test.each([{}, { RECORD_CALLS: "off" }, { RECORD_CALLS: "bank" }])(
  "with %j, a call is not recorded",
  async (env) => {
    const it = await rig(door(), "twilio", env);
    const call = await it.answered();
    await hangUp(it, call);
    const wav = await get(it, `/runs/${call.events("started")[0].runId}/recording.wav`);
    expect([await recordingOf(it, call), wav.status]).toEqual([null, 404]);
    expect(it.logged.join().includes("RECORD_CALLS names")).toBe(env.RECORD_CALLS === "bank");
  },
);

test.each([
  [{}, { record: true }, 400],
  [ON, {}, undefined],
])("with %j, a browser call that wishes %j has %j ms recorded", async (env, wish, ms) => {
  const it = await rig(door(), "twilio", env);
  const call = await pageCall(it, wish);
  await call.quiet();
  await say(it, call, BEFORE);
  await hangUp(it, call);
  const recording = await recordingOf(it, call);
  if (ms) expectAbout(msOf(recording.caller, BEFORE), ms);
  else expect(recording).toBeNull();
});

test("a live call's recording is a whole stereo WAV file, on the embedded database too", async () => {
  const it = await rig(door(), "twilio", ON, { db: await newDatabase("PGlite") });
  const call = await it.answered();
  await say(it, call, BEFORE);
  await sound(it, call, silence(CHUNK_MS + LOOK_BACK_MS - 1_000));
  const { wav, response, durationMs, caller } = await eventually(() => recordingOf(it, call));
  expect([durationMs, response.headers.get("content-type"), wav.length]).toEqual([
    CHUNK_MS,
    "audio/wav",
    160_044,
  ]);
  expect(wav.toString("hex", 0, 44)).toBe(
    [
      "52494646 24710200 57415645",
      "666d7420 10000000 0100 0200 401f0000 007d0000 0400 1000",
      "64617461 00710200",
    ]
      .join("")
      .replaceAll(" ", ""),
  );
  expectAbout(msOf(caller, BEFORE), 400);
});

test("the routes need a token with the right to view, and a run", async () => {
  const it = await rig(door());
  const body = JSON.stringify({ name: "ann", permissions: ["approve"] });
  const { token } = await (await get(it, "/operators", { method: "POST", body })).json();
  for (const route of ["recording", "recording.wav"]) {
    const path = `/runs/${crypto.randomUUID()}/${route}`;
    const answers = await Promise.all([
      get(it, path, { headers: {} }),
      get(it, path, { headers: { authorization: `Bearer ${token}` } }),
      get(it, path),
      get(it, `/runs/nonsense/${route}`),
    ]);
    expect(answers.map(({ status }) => status)).toEqual([401, 403, 404, 404]);
  }
});

test.each([
  [
    "erasure",
    (it, number) =>
      get(it, "/runs/erase", { method: "POST", body: JSON.stringify({ number, confirm: true }) }),
  ],
  ["retention", (it) => expire(it.db, it.clock.now() + 1, 10)],
])("sound and usage are not copied to a fork, and go with their run on %s", async (_, remove) => {
  const it = await rig(door(), "twilio", ON);
  const call = await it.answered({ from: "+12025550123" });
  await hangUp(it, call);
  const { runId } = call.events("started")[0];
  const forked = await get(it, `/runs/${runId}/fork`, { method: "POST", body: '{"to":1}' });
  const owners = () =>
    Promise.all(
      ["sound", "usage"].map((table) => it.db.query(`select distinct run_id from ringfence_${table}`)),
    );
  expect([forked.status, ...(await owners())]).toEqual([201, [{ run_id: runId }], [{ run_id: runId }]]);
  await remove(it, "+12025550123");
  expect(await owners()).toEqual([[], []]);
});

test("a call goes on when its sound cannot be stored", async () => {
  const it = await rig(door(), "twilio", ON);
  await it.db.query("alter table ringfence_sound add check (epoch < 0)");
  const call = await it.answered();
  await it.waitOut(() => JSON.stringify(it.logged).includes("recording could not be stored"));
  await call.quiet();
  await call.keyIn("12#");
  expect(call.state).toBe("pin");
});
