import { readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineFlow } from "ringfence";
import { RealtimeEmulator } from "ringfence/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";
import { chooseVoices } from "../../src/server/voices.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { RecordingFolder } from "../../src/voice/recorded/folder.ts";
import { keyOf, piecesToRecord, spokenWords } from "../../src/voice/recorded/pieces.ts";
import { splicedSpeaker } from "../../src/voice/recorded/spliced-speaker.ts";
import { URGENT_MS } from "../../src/voice/speakers.ts";
import { shop } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { eventually, rig, tone } from "../support/rig.ts";
import { scratchFolder } from "../support/scratch.ts";

const never = new AbortController().signal;
const es = { locale: "es" };
const pieces = (...texts) => texts.map((text) => ({ locale: "es", text }));
const FEW = pieces("uno", "dos", "Un momento, por favor.");

const clinic = defineFlow({
  name: "cita",
  locale: "es",
  context: { name: "Ximena Paz", day: "martes, 5 de enero", time: "10:45 a. m." },
  actions: { FINISH: { key: "1" } },
  machine: {
    initial: "telling",
    states: {
      telling: {
        meta: { say: "Hola, {name}. Su cita es el {day} a las {time} ¿Algo más?" },
        on: { FINISH: "done" },
      },
      done: { type: "final" },
    },
  },
});
const TOLD = "Hola, Ximena Paz. Su cita es el martes, 5 de enero a las 10:45 a. m. ¿Algo más?";

async function emulator() {
  const openai = await RealtimeEmulator.start();
  onTestFinished(async () => {
    await openai.close();
    expect(openai.violations).toEqual([]);
  });
  return openai;
}

function voices(openai, dataDir, env = {}) {
  const clock = new FakeClock();
  const { log, lines } = capturedLog();
  const synthesise = vi.fn(async () => tone(200, 900));
  const settings = { ...readSettings({ ...openai.settings, ...env }), dataDir };
  const { speaker, recordings } = chooseVoices(settings, { synthesise }, clock, log);
  onTestFinished(() => recordings.close());
  const hear = async (text, manner = es) =>
    Buffer.concat(await Array.fromAsync(speaker.speak(text, never, manner)));
  return {
    clock,
    recordings,
    synthesise,
    hear,
    logged: (pattern) => lines.filter((it) => pattern.test(it)).length,
  };
}

const inputs = (openai) => openai.speechRequests.splice(0).map(({ input }) => input);

test("with speech failing, a call hears a date and time from recordings, and a restart fetches none again", async () => {
  const synthesise = vi.fn(async () => tone(200, 900));
  const storage = { dataDir: scratchFolder() };
  let start = startServer;
  const it = await rig(
    clinic,
    "twilio",
    {},
    {
      start({ environment, ...options }) {
        start = () =>
          startServer({ ...options, storage, speech: { synthesise }, settings: readSettings(environment) });
        return start();
      },
    },
  );
  onTestFinished(() => it.server.close());
  await it.server.recorded;
  expect(it.openai.speechRequests.every(({ instructions }) => instructions === "Speak in Spanish.")).toBe(
    true,
  );
  const recorded = inputs(it.openai);
  expect(recorded).toEqual(expect.arrayContaining(["Su cita es el", "martes", "cuarenta", "¿Sigue ahí?"]));
  expect(recorded.join()).not.toMatch(/Ximena|[{}]/);

  it.openai.faults.speech = 500;
  const call = await it.answered();
  expect([call.said(), synthesise.mock.calls]).toEqual([[TOLD], [["ximena paz.", "es"]]]);
  // The emulator takes 300 ms over a word, and 19 of them are recorded.
  expect(call.phone.playedMs).toBeGreaterThan(19 * 300);
  await call.phone.hangUp();
  await it.server.close();

  inputs(it.openai);
  const again = await start();
  onTestFinished(() => again.close());
  await again.recorded;
  expect(inputs(it.openai)).toEqual([]);
  it.expectNoViolations();
});

test("an English flow has nothing to record, and a translated one has its translations", () => {
  expect(piecesToRecord([shop()])).toEqual([]);
  const translated = shop({ translations: { es: { "Which item?": "¿Qué artículo?" } } });
  expect(piecesToRecord([translated])).toContainEqual({ locale: "es", text: "¿Qué artículo?" });
});

test.each([
  ["Son 21 días.", ["son", "veintiuno", "días"], "<son><veintiuno><días>"],
  [
    "a la una de la tarde",
    ["a", "la", "a la", "una", "de", "de la tarde", "tarde"],
    "<a la><una><de la tarde>",
  ],
  ["le paso la llamada", ["le", "le paso", "paso la llamada"], "<le><paso la llamada>"],
  ["Hola, Ana Gil. Adiós.", ["hola", "adiós"], "<hola>[ana gil.]<adiós>"],
  ["Nada de 2.", ["hola"], "[Nada de 2.]"],
])("%j is spliced from %j", async (text, known, expected) => {
  const audio = new Map(
    pieces(...known).map((it) => [keyOf("es", spokenWords(it)), Buffer.from(`<${it.text}>`)]),
  );
  const rest = { speak: (words) => [Buffer.from(`[${words}]`)] };
  const speaker = splicedSpeaker({ get: (key) => audio.get(key), mostWords: 3 }, rest);
  const sound = Buffer.concat(await Array.fromAsync(speaker.speak(text, never, es)));
  expect(sound.filter((byte) => byte !== 0xff).toString()).toBe(expected);
});

test("with no data folder, an urgent line that is late comes from memory, but not for English", async () => {
  const openai = await emulator();
  const it = voices(openai, undefined);
  await it.recordings.record(FEW);
  openai.faults.speech = "hang";
  const urgent = async (text, locale) =>
    (await Promise.all([it.hear(text, { locale, urgent: true }), it.clock.advance(URGENT_MS)]))[0];
  expect((await urgent("Un momento, por favor.", "es")).length).toBeGreaterThan(1_200 * 8);
  await urgent("dos", "en");
  expect(it.synthesise.mock.calls).toEqual([["dos", "en"]]);
});

test("only what is corrupt, missing or for another voice is fetched again", async () => {
  const [openai, dataDir] = [await emulator(), scratchFolder()];
  await voices(openai, dataDir).recordings.record(FEW);
  inputs(openai);
  const folder = join(dataDir, "recordings");
  const [first, second] = readdirSync(folder).map((name) => join(folder, name));
  truncateSync(first, 500);
  rmSync(second);
  const it = voices(openai, dataDir);
  await it.recordings.record(FEW);
  expect([inputs(openai).length, it.logged(/corrupt/), readdirSync(folder).length]).toEqual([2, 1, 3]);
  await voices(openai, dataDir, { OPENAI_VOICE: "cedar" }).recordings.record(FEW);
  expect(inputs(openai)).toHaveLength(3);
});

test("a folder that cannot be written is logged once, and the recordings are still used", async () => {
  const [openai, dataDir] = [await emulator(), scratchFolder()];
  writeFileSync(join(dataDir, "recordings"), "");
  const it = voices(openai, dataDir);
  await it.recordings.record(FEW);
  openai.faults.speech = 503;
  await it.hear("1 2");
  expect([it.logged(/cannot be saved/), it.synthesise.mock.calls]).toEqual([1, []]);
});

test.each([429, "cut"])("recording backs off while speech fails (%s), and then finishes", async (fault) => {
  const openai = await emulator();
  const it = voices(openai, undefined);
  openai.faults.speech = fault;
  const recorded = it.recordings.record(FEW);
  for (const [at, waitMs] of [2_000, 4_000].entries()) {
    await eventually(() => it.logged(/tried again/) > at);
    await it.clock.advance(waitMs - 1);
    expect(inputs(openai)).toEqual([FEW[at].text]);
    if (at === 1) openai.faults.speech = undefined;
    await it.clock.advance(1);
  }
  await recorded;
  expect(inputs(openai)).toHaveLength(3);
});

test.each(["hang", 500])("closing stops the recording at once (%s)", async (fault) => {
  const openai = await emulator();
  const it = voices(openai, undefined);
  openai.faults.speech = fault;
  const recorded = it.recordings.record(FEW);
  await eventually(() => (fault === "hang" ? openai.speechRequests.length : it.logged(/tried again/)));
  await Promise.all([it.recordings.close(), recorded]);
  expect([inputs(openai), it.clock.pending]).toEqual([["uno"], 0]);
});

test("recordings that are no longer wanted are deleted beyond a bound, and nothing else is", async () => {
  const path = scratchFolder();
  const folder = new RecordingFolder(path, "voice", capturedLog().log);
  for (const piece of FEW) await folder.write(piece, tone(100));
  writeFileSync(join(path, "notes.txt"), "x".repeat(5_000));
  await folder.prune([FEW[0]], 1_000);
  expect(readdirSync(path)).toHaveLength(3);
  expect(await folder.read(FEW[0])).toEqual(Buffer.from(tone(100)));
});
