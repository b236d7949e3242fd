import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { BATCH_MS } from "../../src/voice/openai/uplink.ts";
import { CARRIERS, eventually, rig, silence } from "../support/rig.ts";
import { tcpRelay } from "./relay.ts";
import { chosen, lastInput, PATIENT, sent, shop } from "./shop.ts";

const MINUTE_MS = 60_000;
const MB = 1024 * 1024;

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

function bytesInUse() {
  // Buffers are freed a collection after the objects that held them.
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Sends the caller's silence as fast as a stream may, ten seconds at a time. */
async function flood(it, call, ms, frameMs) {
  const frame = JSON.stringify({
    event: "media",
    media: { payload: Buffer.from(silence(frameMs)).toString("base64") },
  });
  for (let at = frameMs; at <= ms; at += frameMs) {
    call.phone.sendRaw(frame);
    if (at % 10_000 === 0) await it.clock.advance(1_000);
  }
}

describe.each(CARRIERS)("on %s", (carrier) => {
  test("ten more minutes of audio and talk leave memory where it was", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered({ omitSilence: true });
    const [session] = it.openai.sessions;
    const frames = () =>
      sent(session, "input_audio_buffer.append").reduce((sum, { count }) => sum + count, 0);
    const tenMinutes = async () => {
      for (let minute = 0; minute < 10; minute++) {
        const before = frames();
        await flood(it, call, MINUTE_MS, 100);
        await eventually(() => frames() >= before + MINUTE_MS / BATCH_MS - 1);
        await call.turn("still here");
      }
      return [bytesInUse(), it.clock.pending];
    };
    // The doubles share this process, and the model's recording grows for the first ten minutes.
    const [bytes, timers] = await tenMinutes();
    const [laterBytes, laterTimers] = await tenMinutes();
    // Ten minutes of audio are 4.8 MB.
    expect(laterBytes - bytes).toBeLessThan(2 * MB);
    expect([laterTimers, it.openai.sessions.length]).toEqual([timers, 1]);
    it.expectNoViolations();
  });

  test("a model that stops reading is dropped for another before much has piled up", async () => {
    const relay = await tcpRelay();
    const it = await rig(shop(PATIENT), carrier, { OPENAI_REALTIME_URL: `ws://${relay.host}/v1/realtime` });
    relay.target = it.openai.settings.OPENAI_REALTIME_URL;
    const call = await chosen(it, { omitSilence: true });
    relay.stopReading("client");
    const dropped = () => it.logged.join().includes("OpenAI has stopped reading");
    // The system's own socket buffers fill first.
    for (let minutes = 0; minutes < 60 && !dropped(); minutes++) await flood(it, call, MINUTE_MS, 5_000);
    await eventually(() => dropped() && call.events("voice").length === 2);
    await call.quiet();
    await call.keyIn("1");
    expect(call.state).toBe("ordered");
  });

  test("a carrier that stops reading has its call ended before much has piled up", async () => {
    const relay = await tcpRelay();
    const it = await rig(shop(), carrier);
    relay.target = it.server.url;
    const call = await it.answered({ serverUrl: `http://${relay.host}`, omitSilence: true });
    relay.stopReading("server");
    // Each key cuts a reply off, so the limit on queued playback alone would never be reached.
    const speeches = () => call.said().filter((text) => text === "A speech.").length;
    for (let round = 0; round < 15 && call.activity !== "ended"; round++) {
      it.script.push([{ say: "A speech.", ms: 4 * MINUTE_MS }]);
      await call.phone.press("7#");
      await eventually(() => speeches() > round || call.activity === "ended");
    }
    expect(it.logged.join()).toContain("The peer has stopped reading");
    await Promise.all([it.server.calls.finished(), it.openai.sessions[0].closed]);
    expect([(await lastInput(call)).cause, call.phone.status]).toEqual(["stream_lost", "completed"]);
    relay.cut();
  });

  test("no more than five minutes of one reply are queued", async () => {
    const it = await rig(shop(), carrier);
    const call = await it.answered({ omitSilence: true });
    await call.speak("go on", [{ say: "A speech.", ms: 6 * MINUTE_MS }]);
    await eventually(() => call.said().includes("A speech."));
    await call.cutIn();
    await eventually(() => call.phone.clears === 1);
    // The emulator sends four deltas for each second, and each is followed by a mark.
    expect(call.phone.marks.length).toBeCloseTo(5 * 60 * 4, -2);
    it.expectNoViolations();
  });

  test("audio that waits for a model to open is cut to its latest ten seconds", async () => {
    const it = await rig(shop(), carrier);
    const release = it.openai.holdUpdates();
    const call = await it.dial({ omitSilence: true });
    const session = await it.openai.session();
    await eventually(() => session.received.length > 0);
    await flood(it, call, 20_000, 20);
    call.phone.sendRaw("{");
    await eventually(() => it.logged.join().includes("A frame was refused"));
    release();
    await call.quiet();
    expect(session.inputAudio()).toHaveLength(silence(10_000).length);
  });
});
