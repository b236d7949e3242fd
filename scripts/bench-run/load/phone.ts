import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import twilio from "twilio";
import { WebSocket } from "ws";
import { BYTES_PER_MS } from "../../../src/audio/g711.ts";
import { PUBLIC_URL, TWILIO } from "../bridges/contract.ts";
import { FRAME_MS, type Piece } from "./sound.ts";
import { audioIn, Wire } from "./wire.ts";

const WAIT_MS = 15_000;

export interface PhoneListener {
  heard(audio: Buffer, now: number): void;
  fault(what: string): void;
}

function signed(url: string, form: Record<string, string> = {}): Record<string, string> {
  return { "x-twilio-signature": twilio.getExpectedTwilioSignature(TWILIO.authToken, url, form) };
}

/** Twilio's end of one call. Its time is counted in the frames that it sends. */
export class Phone {
  readonly callSid = `CA${randomBytes(16).toString("hex")}`;
  readonly #streamSid = `MZ${randomBytes(16).toString("hex")}`;
  readonly #listener: PhoneListener;
  readonly #marks: { name: string; dueMs: number }[] = [];
  #wire: Wire | undefined;
  #sequence = 0;
  #frames = 0;
  #playsUntilMs = 0;
  #leaving = false;

  constructor(listener: PhoneListener) {
    this.#listener = listener;
  }

  get ms(): number {
    return this.#frames * FRAME_MS;
  }

  get playing(): boolean {
    return this.#playsUntilMs > this.ms || this.#marks.length > 0;
  }

  /** `answerMs`: from the webhook's reply to the stream. */
  async ring(bridgeUrl: string, answerMs: number): Promise<void> {
    const [callSid, { accountSid }, signal] = [this.callSid, TWILIO, AbortSignal.timeout(WAIT_MS)];
    const form = { CallSid: callSid, AccountSid: accountSid, From: "+15555550123", To: "+15555550100" };
    const headers = signed(`${PUBLIC_URL}/twilio/voice`, form);
    const body = new URLSearchParams(form);
    const twiml = await (
      await fetch(`${bridgeUrl}/twilio/voice`, { method: "POST", headers, body, signal })
    ).text();
    const url = /<Stream url="([^"]+)"/.exec(twiml)?.[1];
    if (!url) throw new Error(`The bridge did not take a call: ${twiml}`);
    if (answerMs > 0) await sleep(answerMs);

    const socket = new WebSocket(bridgeUrl + new URL(url).pathname, {
      headers: signed(url),
      perMessageDeflate: false,
    });
    socket.on("upgrade", (response) => {
      this.#wire = new Wire(socket, response.socket as Socket, "client");
      this.#wire.listen((text) => this.#take(text));
    });
    socket.on("error", (error) => this.#listener.fault(`the phone's socket failed: ${error.message}`));
    socket.on("close", () => this.#leaving || this.#listener.fault("the bridge hung up"));
    await once(socket, "open", { signal });
    const parameters = [...twiml.matchAll(/<Parameter name="(\w+)" value="([^"]*)"/g)];
    const start = {
      accountSid,
      callSid,
      streamSid: this.#streamSid,
      tracks: ["inbound"],
      customParameters: Object.fromEntries(parameters.map(([, name, value]) => [name, value])),
      mediaFormat: { encoding: "audio/x-mulaw", sampleRate: 8000, channels: 1 },
    };
    const connected = JSON.stringify({ event: "connected", protocol: "Call", version: "1.0.0" });
    this.#wire?.send([connected, this.#frame("start", JSON.stringify(start))]);
  }

  /** Sends one frame, after the marks whose audio has played. */
  send({ base64 }: Piece): void {
    const texts: string[] = [];
    while ((this.#marks[0]?.dueMs ?? Infinity) <= this.ms)
      texts.push(this.#frame("mark", JSON.stringify({ name: this.#marks.shift()?.name })));
    const place = `"timestamp":"${this.ms}","payload":"${base64}"`;
    texts.push(this.#frame("media", `{"track":"inbound","chunk":"${++this.#frames}",${place}}`));
    this.#wire?.send(texts);
  }

  press(keys: string): void {
    const frames = [...keys].map((digit) => JSON.stringify({ track: "inbound_track", digit }));
    this.#wire?.send(frames.map((dtmf) => this.#frame("dtmf", dtmf)));
  }

  hangUp(): void {
    this.#leaving = true;
    const stop = JSON.stringify({ accountSid: TWILIO.accountSid, callSid: this.callSid });
    this.#wire?.send([this.#frame("stop", stop)]);
    this.#wire?.socket.close();
  }

  #frame(event: string, body: string): string {
    return `{"event":"${event}","sequenceNumber":"${++this.#sequence}","${event}":${body},"streamSid":"${this.#streamSid}"}`;
  }

  #take(text: string): void {
    const now = performance.now();
    const audio = audioIn(text, '"payload":"');
    if (audio) {
      this.#playsUntilMs = Math.max(this.#playsUntilMs, this.ms) + audio.length / BYTES_PER_MS;
      this.#listener.heard(audio, now);
      return;
    }
    const { event, mark } = JSON.parse(text) as { event: string; mark?: { name: string } };
    if (mark) this.#marks.push({ name: mark.name, dueMs: this.#playsUntilMs });
    else if (event !== "clear" || this.playing)
      this.#listener.fault(`the bridge sent an unexpected ${event}`);
  }
}
