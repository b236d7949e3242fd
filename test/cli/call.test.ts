import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { decodeMulaw } from "../../src/audio/g711.ts";
import { resample } from "../../src/audio/resample.ts";
import { decodeWav, encodeWav } from "../../src/audio/wav.ts";
import { systemClock } from "../../src/host/clock.ts";
import { LocalSpeech } from "../../src/voice/local/speech/local-speech.ts";
import { ringfence } from "../support/command.ts";
import { newPostgresUrl } from "../support/databases.ts";
import { scratchFolder } from "../support/scratch.ts";

vi.setConfig({ testTimeout: 180_000 });

async function call(args, cwd) {
  const { code, stdout, stderr } = await ringfence(["call", ...args, "--json"], {
    cwd,
    env: { DATABASE_URL: await newPostgresUrl() },
  });
  expect([code, stderr]).toEqual([0, ""]);
  return JSON.parse(stdout);
}

test("with no settings at all, keys verify, and --json prints only the result", async () => {
  const { code, stdout, stderr } = await ringfence(["call", "verify", "--press", "6789#", "--json"]);
  expect([code, stderr]).toEqual([0, ""]);
  expect(JSON.parse(stdout)).toEqual({
    runId: expect.stringMatching(/^[\da-f-]{36}$/),
    state: "verified",
    path: ["greeting", "awaitingVerification", "verified"],
    transcript: expect.arrayContaining([{ from: "caller", via: "keypad", text: "6789" }]),
  });
});

test("turns of each kind are taken in the order given", async () => {
  const cwd = scratchFolder();
  const speech = new LocalSpeech(systemClock);
  const spoken = decodeMulaw(await speech.synthesise("6 7 8 9").finally(() => speech.close()));
  writeFileSync(join(cwd, "id.wav"), encodeWav(resample(spoken, 8_000, 44_100), 44_100));
  const { state, transcript } = await call(
    ["verify", "--say", "6785", "--press", "1111", "--wav", "id.wav", "--carrier", "telnyx"],
    cwd,
  );
  expect(state).toBe("verified");
  expect(transcript.filter(({ from }) => from === "caller").map(({ text }) => text)).toEqual([
    "6 7 8 5",
    "1111",
    "6 7 8 9",
  ]);
});

test("a bank transfer is completed with a keyed PIN and spoken yeses, by the local engine", async () => {
  const rest = ["checking", "forty dollars", "yes", "yes", "goodbye"].flatMap((text) => ["--say", text]);
  const { state, transcript } = await call(["bank", "--say", "123456", "--press", "4321", ...rest]);
  expect(transcript).toContainEqual({
    from: "agent",
    via: "speech",
    text: "I have sent $40.00. Your reference is 1 0 0 1.",
  });
  expect(state).toBe("done");
});

test("reminder takes a call that comes in, with no inputs and no desk", async () => {
  const { state, transcript } = await call(["reminder", "--say", "no"]);
  expect([state, transcript.map(({ text }) => text).join(" ")]).toEqual([
    "declined",
    expect.stringContaining("Monday at 9 AM"),
  ]);
});

test("a PIN said aloud is in neither the recording, the output nor the log", async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "flow.ts"),
    `import { defineFlow, digits, secret } from "ringfence";
     export default defineFlow({ name: "safe", lines: { holding: "Oh." },
       actions: { PIN: { params: { pin: secret(digits(6)) } } },
       machine: { initial: "asking", states: { asking: { meta: { say: "Go." }, on: { PIN: "open" } },
         open: { type: "final", meta: { say: "Hi." } } } } });`,
  );
  const turns = ["--say", "739184", "--press", "739184"];
  const env = { DATABASE_URL: await newPostgresUrl(), LOG_LEVEL: "debug" };
  const { code, stdout, stderr } = await ringfence(["call", ".", ...turns, "--record", "call.wav"], {
    cwd,
    env,
  });
  expect([code, stdout, stderr]).toEqual([
    0,
    expect.stringContaining("state   open"),
    expect.stringContaining("Call ended."),
  ]);
  expect(stdout + stderr).not.toMatch(/7 ?3 ?9 ?1 ?8 ?4|seven/i);

  const speech = new LocalSpeech(systemClock);
  onTestFinished(() => speech.close());
  const loudness = (samples) => samples.filter((sample) => Math.abs(sample) > 0.02).length;
  const loudnessOf = async (text) => loudness(decodeMulaw(await speech.synthesise(text)));
  let agents = 0;
  for (const [, text] of stdout.matchAll(/^agent +(.*)$/gm)) agents += await loudnessOf(text);
  const recorded = loudness(decodeWav(readFileSync(join(cwd, "call.wav"))).samples);
  expect(recorded).toBeGreaterThan(0);
  expect(recorded - agents).toBeLessThan((await loudnessOf("7 3 9 1 8 4")) / 12);
});

test("--from and --to reach the flow", async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "flow.ts"),
    `import { defineFlow } from "ringfence";
     export default defineFlow({ name: "a", actions: {}, context: ({ call }) => call,
       machine: { initial: "a", states: { a: { type: "final", meta: { say: "{from} rang {to}." } } } } });`,
  );
  const { transcript } = await call([".", "--from", "+1 555 555 0142", "--to", "+1-555-555-0100"], cwd);
  expect(transcript.map(({ text }) => text)).toContain("+15555550142 rang +15555550100.");
});

test("a user's flow runs from a CommonJS project with nothing installed, and can be recorded", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "package.json"), '{ "type": "commonjs" }');
  writeFileSync(
    join(cwd, "door.ts"),
    `import { defineFlow } from "ringfence";
     import { assign } from "xstate";
     const name: string = "door";
     export default defineFlow({ name, context: { open: false }, actions: { OPEN: {} }, machine: { initial: "shut", states: {
       shut: { meta: { say: "Well?" }, on: { OPEN: { target: "open", actions: assign({ open: true }) } } }, open: { type: "final" } } } });`,
  );
  expect((await call(["./door.ts", "--press", "1", "--record", "call.wav"], cwd)).path).toEqual([
    "shut",
    "open",
  ]);
  const { samples, rate } = decodeWav(readFileSync(join(cwd, "call.wav")));
  expect([rate, samples.some((sample) => sample > 0.1)]).toEqual([8_000, true]);
});

test("a call waits out a timer, and outlives a promise that an effect forgot to await", async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "flow.ts"),
    `import { defineFlow, effect } from "ringfence";
     const sloppy = effect(async (_, { db }) => { db.query("nonsense"); });
     export default defineFlow({ name: "a", actions: {}, effects: { sloppy }, machine: { initial: "a", states: {
       a: { invoke: { src: "sloppy", onDone: "b" } }, b: { after: { 1000: "c" } }, c: { type: "final" } } } });`,
  );
  const env = { DATABASE_URL: await newPostgresUrl() };
  const { code, stdout, stderr } = await ringfence(["call", ".", "--json"], { cwd, env });
  expect([code, JSON.parse(stdout).state]).toEqual([0, "c"]);
  expect(stderr).toMatch(/rejected and not awaited.*syntax error/);
});

test.each([
  [["verify", "--wav", "notes.wav"], /notes\.wav: .*not (an )?audio/],
  [["verify", "--wav", "missing.wav"], /missing\.wav: there is no such file/],
  [["verify", "--press", "12a"], /--press takes/],
  [["verify", "--record", "nowhere/call.wav"], /--record nowhere\/call\.wav cannot be written/],
  [["verify", "--shout"], /unknown option '--shout'/],
  [
    ["bnak"],
    /There is no flow "bnak".*bank, charter, clinic, meal-service, planner, recipe, recipe-review, refund, reminder, survey, verify/,
  ],
  [["notes.wav"], /notes\.wav is not a flow/],
  [["./empty.ts"], /exports no flow/],
  [["./broken.ts"], /broken\.ts does not load.*\n.*broken\.ts:2/],
  [["./typo.ts"], /"GOO" is not a declared action.*\n.*typo\.ts:2/],
])("call %j exits with 2 and names the cause", async (args, message) => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "notes.wav"), "Buy milk, and ring the bank about the transfer.");
  writeFileSync(join(cwd, "empty.ts"), "export const a = 1;");
  writeFileSync(join(cwd, "broken.ts"), "const a = 1;\nconst = ;");
  writeFileSync(
    join(cwd, "typo.ts"),
    'import { defineFlow } from "ringfence";\nexport default defineFlow({ name: "a", actions: {}, machine: { initial: "a", states: { a: { on: { GOO: "a" } } } } });',
  );
  const { code, stdout, stderr } = await ringfence(["call", ...args], { cwd });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
});
