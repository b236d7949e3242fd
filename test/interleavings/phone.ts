import { BYTES_PER_MS } from "../../src/audio/g711.ts";
import { Earpiece } from "./earpiece.ts";
import { FRAME_MS } from "./sound.ts";

const DETAILS = { carrier: "fake", callId: "call", from: "+15555550111", to: "+15555550100" };
// Long frames keep a run cheap. Speech still starts on a frame of the usual length.
const LONG_FRAME_MS = 240;
const LEAD_IN_MS = 400;
const TAIL_MS = 700;

/** The caller's end and the carrier: it gives the switchboard a `Line`, and records what the caller did. */
export class Phone {
  earpiece;
  /** Speech and keys, at the caller's own time. A key also has the time that it `arrived`. */
  inputs = [];
  /** While the stream was down, or a transfer rang. */
  breaks = [];
  /** Audio that the server sent and the carrier would not play. */
  refusals = [];
  /** `open` turns false when the server closes the line, or is told that it has ended. */
  lines = [];
  endedAt;
  #world;
  #sounds;
  #scenario;
  #calls;
  #uplink;
  #stream;
  #endRinging;
  #microphone = { since: 0, byte: undefined, spokeAt: -Infinity, cancel() {} };

  constructor(world, sounds, scenario, calls) {
    this.#world = world;
    this.#sounds = sounds;
    this.#scenario = scenario;
    this.#calls = calls;
    this.#uplink = world.wire(10, 60);
    this.earpiece = new Earpiece(world, sounds);
  }

  get over() {
    return this.endedAt !== undefined;
  }

  connect() {
    const stream = { open: true };
    const live = () => this.#stream === stream;
    const close = (how) => {
      this.#world.note("server", how);
      stream.open = false;
      if (live()) this.#end();
    };
    this.#stream = stream;
    this.lines.push(stream);
    stream.listener = this.#calls.connect({
      details: DETAILS,
      serial: this.lines.length - 1,
      play: (audio) => {
        if (!live()) return;
        if (!this.#world.faultOf("audio")) return this.earpiece.play(audio);
        this.refusals.push({ start: this.#world.now, end: this.#world.now + audio.length / BYTES_PER_MS });
        this.#send((it) => it.audioLost());
      },
      mark: (name) => live() && this.earpiece.mark(() => live() && this.#send((it) => it.mark(name))),
      clear: () => live() && this.earpiece.clear(),
      transfer: async () => (live() ? this.#ring() : this.over ? "caller_gone" : "failed"),
      close: () => close("closes the line"),
      hangUp: async () => {
        close("hangs up");
        this.#end();
      },
    });
    this.#sendFrame();
  }

  async say(words, ms) {
    const start = this.#world.now;
    this.#world.note("caller", `says "${words}" for ${ms} ms`);
    this.inputs.push({ words, start, end: start + ms });
    this.#sendFrame(FRAME_MS);
    this.#microphone.byte = this.#sounds.ofCaller(words);
    await this.#world.pause(ms);
    this.#sendFrame();
    this.#microphone.byte = undefined;
  }

  async press(keys) {
    for (const key of keys) {
      const input = { key, start: this.#world.now, end: this.#world.now };
      this.#world.note("caller", `presses ${key}`);
      this.inputs.push(input);
      this.#hear((it) => {
        input.arrived = this.#world.now;
        it.key(key);
      });
      await this.#world.pause(this.#world.between(80, 300));
    }
  }

  dropStream(ms) {
    if (!this.#stream || this.#endRinging) return;
    const gap = this.#beginBreak("the stream drops");
    this.#endStream("stream_lost", true);
    this.#uplink(() => {
      if (this.over || !this.#calls.holds(DETAILS.carrier, DETAILS.callId)) return;
      this.#world.note("carrier", "the stream returns");
      gap.end = this.#world.now;
      this.connect();
    }, ms);
  }

  hangUp() {
    if (this.over) return;
    this.#world.note("caller", "hangs up");
    if (!this.#stream) this.#uplink(() => this.#calls.callerHungUp(DETAILS.carrier, DETAILS.callId));
    else if (!this.#endRinging) this.#endStream("caller_hung_up");
    this.#end();
  }

  async #ring() {
    const gap = this.#beginBreak("a transfer rings");
    const { outcome, ms } = this.#scenario.transfer;
    const { promise, resolve } = Promise.withResolvers();
    this.#endRinging = resolve;
    const cancel = this.#world.after(ms, () => resolve(outcome));
    gap.outcome = await promise;
    cancel();
    gap.end = this.#world.now;
    this.#endRinging = undefined;
    this.#world.note("carrier", `the transfer ends: ${gap.outcome}`);
    if (gap.outcome === "answered" || gap.outcome === "caller_gone") this.#end();
    return gap.outcome;
  }

  #beginBreak(what) {
    this.#world.note("carrier", what);
    this.breaks.push({ start: this.#world.now, end: Infinity });
    return this.breaks.at(-1);
  }

  #endStream(cause, mayReturn) {
    const stream = this.#stream;
    this.#send((it) => {
      stream.open = false;
      it.ended(cause, mayReturn);
    });
    this.#stream = undefined;
    this.earpiece.stop();
  }

  #end() {
    this.endedAt ??= this.#world.now;
    this.#stream = undefined;
    this.#endRinging?.("caller_gone");
    this.#microphone.cancel();
    this.earpiece.stop();
  }

  #send(tell) {
    const stream = this.#stream;
    if (stream) this.#uplink(() => stream.open && tell(stream.listener));
  }

  #hear(tell) {
    this.#send((listener) => this.#endRinging || tell(listener));
  }

  /** Sends what the microphone has gathered since the last frame. */
  #sendFrame(nextMs) {
    const { now } = this.#world;
    const microphone = this.#microphone;
    const { since, byte } = microphone;
    const { sendsSilence } = this.#scenario;
    const ms = Math.min(now - since, sendsSilence === "always" ? Infinity : LEAD_IN_MS);
    if (ms > 0 && (byte !== undefined || sendsSilence !== "never")) {
      this.#hear((it) => it.audio(this.#sounds.frame(ms, byte)));
    }
    microphone.since = now;
    if (byte !== undefined) microphone.spokeAt = now;
    microphone.cancel();
    const idle = !nextMs && now - microphone.spokeAt > TAIL_MS;
    if (this.over || (idle && sendsSilence !== "always")) return;
    microphone.cancel = this.#world.after(nextMs ?? LONG_FRAME_MS, () => this.#sendFrame());
  }
}
