import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { mulawToAlaw } from "../../src/audio/g711.ts";
import { type PhoneServer, STREAM_URL, TelnyxServer, TOKEN, TwilioServer } from "./phone-server.ts";

const audio = (ms: number, byte = 0x20): Uint8Array => new Uint8Array(ms * 8).fill(byte);
const silence = (ms: number): Uint8Array => audio(ms, 0xff);
const join = (...parts: Uint8Array[]): Uint8Array => new Uint8Array(Buffer.concat(parts));
const inbound = (server: PhoneServer): Uint8Array =>
  join(...server.got("media").map(({ media }) => Buffer.from(media?.payload ?? "", "base64")));

describe.each([
  { name: "Twilio", start: TwilioServer.start },
  { name: "Telnyx", start: TelnyxServer.start },
])("simulated $name", ({ start }) => {
  test("a call signed for the public address opens with connected and start", async () => {
    const server = await start();
    const call = await server.dial();
    expect(server.frames.map(({ event }) => event)).toEqual(["connected", "start"]);
    expect(Object.values(server.got("start")[0]?.start ?? {})).toEqual(
      expect.arrayContaining([call.id, { token: TOKEN }]),
    );
    expect(call.status).toBe("in-progress");
    expect(server.carrier.violations).toEqual([]);
  });

  test("speech goes out in 20 ms frames, with silence around it", async () => {
    const server = await start();
    const call = await server.dial();
    await server.advance(40);
    await Promise.all([call.speak(audio(50)), server.advance(80)]);
    expect(server.got("media")).toHaveLength(6);
    expect(inbound(server)).toEqual(join(silence(40), audio(50), silence(30)));
  });

  test("a mark echoes at once when idle, and otherwise after its audio has played", async () => {
    const server = await start();
    const call = await server.dial();
    server.send({ event: "mark", mark: { name: "idle" } });
    server.play(audio(100), "end");
    await server.advance(80);
    expect(server.got("mark").map(({ mark }) => mark?.name)).toEqual(["idle"]);
    expect(call.playing).toBe(true);
    await server.advance(20);
    expect(server.got("mark")).toHaveLength(2);
    expect(call).toMatchObject({ playing: false, playedMs: 100 });
  });

  test("a clear echoes waiting marks, and what it dropped is never heard", async () => {
    const server = await start();
    const call = await server.dial();
    server.play(audio(1000), "end");
    await server.advance(200);
    server.send({ event: "clear" });
    await server.advance(200);
    expect(server.got("mark")).toHaveLength(1);
    expect(call).toMatchObject({ clears: 1, marks: [{ name: "end", state: "cleared" }] });
    expect(call.heard()).toEqual(audio(200));
  });

  test("the recording lines both sides up in time, at any speed", async () => {
    const server = await start(10);
    const call = await server.dial();
    await Promise.all([call.speak(audio(40, 1)), server.advance(4)]);
    server.play(audio(40, 2));
    await server.advance(6);
    expect(call.recording()).toEqual({
      caller: join(audio(40, 1), silence(60)),
      agent: join(silence(40), audio(40, 2), silence(20)),
    });
  });

  test("keys arrive as frames, and a hang-up sends stop and leaves no timer", async () => {
    const server = await start();
    const call = await server.dial();
    await call.press("4#");
    await call.hangUp();
    expect(server.got("dtmf").map(({ dtmf }) => dtmf?.digit)).toEqual(["4", "#"]);
    expect(server.frames.at(-1)?.event).toBe("stop");
    expect(call).toMatchObject({ status: "completed", endedBy: "caller" });
    expect(server.clock.pending).toBe(0);
  });

  test("the vendor's client can hang up", async () => {
    const server = await start();
    const call = await server.dial();
    await server.hangUp(call.id);
    await call.ended;
    expect(call.endedBy).toBe("server");
    expect(await call.streamClosed).toEqual({ code: 1000 });
    expect(server.carrier.requests.at(-1)).toMatchObject({ method: "POST", status: 200 });
    expect(server.carrier.violations).toEqual([]);
  });

  test("a dropped stream delivers raw data, but no stop", async () => {
    const server = await start();
    const call = await server.dial();
    call.sendRaw('{"event":"odd"}');
    await server.settle();
    call.dropStream();
    expect((await once(server.socket, "close"))[0]).toBe(1006);
    expect(server.frames.at(-1)).toEqual({ event: "odd" });
  });

  test.each<[string, (server: PhoneServer) => void]>([
    ["binary", (server) => server.socket.send(audio(20))],
    ["expected object", (server) => server.socket.send("hello")],
    ["extra", (server) => server.send({ event: "clear", extra: 1 })],
    ["streamSid", (server) => server.send({ event: "clear", streamSid: "MZ0" })],
    ["base64", (server) => server.send({ event: "media", media: { payload: "a b" } })],
    ["WAV", (server) => server.play(join(Buffer.from("RIFF0000WAVE"), audio(20)))],
  ])("a bad frame is a violation and has no effect: %s", async (word, misbehave) => {
    const server = await start();
    const call = await server.dial();
    misbehave(server);
    await server.advance(20);
    expect(server.carrier.violations).toEqual([expect.stringContaining(word)]);
    expect(call).toMatchObject({ playedMs: 0, clears: 0 });
  });

  test("a refused call says how it was refused", async () => {
    const server = await start();
    await expect(server.dial({ publicUrl: "https://other.example" })).rejects.toThrow(
      /HTTP 403|not an address/,
    );
    server.refuseCalls = true;
    await expect(server.dial()).rejects.toThrow(/reject.*busy/i);
  });

  test("the vendor's verifier refuses forged webhooks", async () => {
    const { carrier, address } = await start();
    expect(await carrier.postWebhook(address)).toBe(200);
    expect(await carrier.postWebhook(address, "unsigned")).toBe(403);
    expect(await carrier.postWebhook(address, "altered")).toBe(403);
  });

  test("forged streams can be tried before the real one connects", async () => {
    const server = await start();
    const offer = await server.carrier.offer(server.address);
    expect(offer).toMatchObject({ url: STREAM_URL, token: TOKEN, parameters: { token: TOKEN } });
    expect((await offer.probe({ signature: "wrong" })).status).toBe(403);
    expect((await offer.probe({ signature: "missing" })).status).toBe(403);
    const probe = await offer.probe({ token: "forged", callId: "another" });
    server.socket.close(1008);
    expect(await probe.closed).toEqual({ code: 1008 });
    expect(Object.values(server.got("start")[0]?.start ?? {})).toEqual(
      expect.arrayContaining(["another", { token: "forged" }]),
    );
    expect((await offer.connect()).status).toBe("in-progress");
  });

  test("the first webhook can come twice", async () => {
    const server = await start();
    await server.dial({ repeatWebhook: true });
    expect(
      server.webhooks.filter((hook) => hook.CallSid || hook.event_type === "call.initiated"),
    ).toHaveLength(2);
    expect(server.got("start")).toHaveLength(1);
    expect(server.carrier.violations).toEqual([]);
  });

  test("the caller can be A-law, with no frames for silence", async () => {
    const server = await start();
    const call = await server.dial({ inboundCodec: "PCMA", omitSilence: true });
    await Promise.all([call.speak(audio(40)), server.advance(200)]);
    expect(JSON.stringify(server.got("start"))).toMatch(/PCMA|x-alaw/);
    expect(inbound(server)).toEqual(mulawToAlaw(audio(40)));
  });

  test("frames can be swapped, with none lost, and marks withheld", async () => {
    const server = await start();
    const call = await server.dial({ swapFrames: true, omitSilence: true, neverEchoMarks: true });
    server.play(audio(20), "end");
    await Promise.all([call.speak(audio(100)), server.advance(200)]);
    expect(server.got("media").map(({ media }) => media?.chunk)).toEqual(["2", "1", "4", "3", "5"]);
    expect(server.got("mark")).toEqual([]);
  });
});
