import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { BYTES_PER_MS, MULAW_SILENCE } from "../../src/audio/g711.ts";
import type { RunningServer } from "../../src/server/server.ts";
import { startBank } from "./bank-server.ts";
import { CallPage } from "./call-page.ts";
import { launchChromium } from "./chromium.ts";
import { newTab } from "./console-page.ts";
import { microphoneTrack, plugInFedMicrophone, speakInto, wavAtDeviceRate } from "./fed-microphone.ts";

const MAX_TRIES = 3;

let server: RunningServer;

beforeAll(async () => {
  server = await startBank();
  await server.speech.warm();
});
afterAll(() => server?.close());

async function callPageIn(flags: string[]): Promise<CallPage> {
  const browser = await launchChromium(flags);
  onTestFinished(() => browser.close());
  return new CallPage(await newTab(browser));
}

function silence(ms: number): Uint8Array {
  return new Uint8Array(ms * BYTES_PER_MS).fill(MULAW_SILENCE);
}

/** Like a person, this caller repeats what was not understood. */
async function answer(tab: CallPage, words: string): Promise<void> {
  const speech = await server.speech.synthesise(words);
  const asked = await tab.state();
  for (let tries = 0; tries < MAX_TRIES && (await tab.state()) === asked; tries++) {
    await tab.untilAnswered(() => speakInto(tab.page, speech));
  }
  const transcript = (await tab.texts(".words")).join("\n");
  expect(await tab.state(), `"${words}" was not understood:\n${transcript}\n`).not.toBe(asked);
}

test("words from the browser's own capture device move the machine", async () => {
  const folder = await mkdtemp(join(tmpdir(), "ringfence-microphone-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "caller.wav");
  const number = await server.speech.synthesise("1 2 3 4 5 6");
  // The file does not wait for the call to connect, so the caller says it again.
  const tries = [silence(6_000), number, silence(12_000), number, silence(12_000), number, silence(2_000)];
  await writeFile(file, wavAtDeviceRate(Buffer.concat(tries)));
  const tab = await callPageIn([
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    `--use-file-for-fake-audio-capture=${file}%noloop`,
  ]);

  await tab.open(server.url);
  await tab.button("Call").click();

  await tab.shows('id: "123456"');
  expect(await tab.texts("#path li")).toContain("awaitingPin");
}, 120_000);

test("a keyed PIN and spoken yeses complete a transfer, and the ledger changes once", async () => {
  const tab = await callPageIn([]);
  await plugInFedMicrophone(tab.page);
  await tab.open(server.url);
  await tab.button("Call").click();
  expect(await tab.texts("#demo dd")).toEqual(expect.arrayContaining(["123456", "4321"]));

  await tab.listensAfter("customer number");
  await answer(tab, "1 2 3 4 5 6");
  await tab.press("4321");
  await tab.listensAfter("Which account");
  for (const words of ["checking", "forty dollars", "yes", "yes", "goodbye"]) await answer(tab, words);
  await tab.shows("The flow reached its end.");

  expect(await tab.texts("#path li")).toEqual(
    expect.arrayContaining(["awaitingId", "confirming", "terms", "transferred", "done"]),
  );
  expect(await tab.texts(".tool-call.accepted .name")).toEqual([
    "SUBMIT_ID",
    "SUBMIT_PIN",
    "SELECT_ACCOUNT",
    "SUBMIT_AMOUNT",
    "CONFIRM",
    "ACCEPT_TERMS",
    "COMPLETE",
  ]);
  expect(await tab.texts(".caller .words")).toContain("(secret)");
  const credits = await server.db.query("select cents::int from bank_ledger where account_id = 'outgoing'");
  expect(credits).toEqual([{ cents: 4000 }]);
  expect(await microphoneTrack(tab.page)).toMatchObject({ readyState: "ended" });
}, 300_000);

test("mute silences the microphone, hanging up releases it, and the next call starts unmuted", async () => {
  const tab = await callPageIn([]);
  await plugInFedMicrophone(tab.page);
  await tab.open(server.url);
  await tab.button("Call").click();
  await tab.reaches("awaitingId");

  await tab.button("Mute").click();
  expect(await microphoneTrack(tab.page)).toEqual({ enabled: false, readyState: "live" });
  await tab.button("Hang up").click();
  expect(await microphoneTrack(tab.page)).toMatchObject({ readyState: "ended" });

  await tab.button("Call").click();
  await tab.listensAfter("customer number");
  expect(await tab.button("Mute").getAttribute("aria-pressed")).toBe("false");
  await answer(tab, "1 2 3 4 5 6");
  expect(await tab.state()).toBe("awaitingPin");
}, 120_000);
