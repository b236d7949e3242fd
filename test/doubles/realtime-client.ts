import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { RealtimeEmulator } from "../../src/testing/realtime/realtime-emulator.ts";
import { tone } from "../../src/testing/realtime/sound.ts";
import type {
  EmulatedSession,
  RealtimeEmulatorOptions,
  RealtimeEvent,
} from "../../src/testing/realtime/types.ts";

export const MODEL = "gpt-realtime-2.1";
export const PCMU = { type: "audio/pcmu" } as const;
export const FOREVER: Promise<never> = new Promise(() => {});

export async function startEmulator(options?: RealtimeEmulatorOptions): Promise<RealtimeEmulator> {
  const emulator = await RealtimeEmulator.start(options);
  onTestFinished(() => emulator.close());
  return emulator;
}

export const update = (session: object): RealtimeEvent => ({
  type: "session.update",
  session: { type: "realtime", ...session },
});

/** A bare socket that keeps what it is sent. */
export class RealtimeClient {
  readonly events: RealtimeEvent[] = [];
  readonly emulator: RealtimeEmulator;
  readonly socket: WebSocket;
  session!: EmulatedSession;

  constructor(emulator: RealtimeEmulator, query = `?model=${MODEL}`, headers: Record<string, string> = {}) {
    const { OPENAI_REALTIME_URL, OPENAI_API_KEY } = emulator.settings;
    this.emulator = emulator;
    this.socket = new WebSocket(OPENAI_REALTIME_URL + query, {
      headers: { authorization: `Bearer ${OPENAI_API_KEY}`, ...headers },
    }).on("message", (data) => this.events.push(JSON.parse(String(data))));
  }

  /** A session set to μ-law, with nothing in `events` yet. */
  static async start(options?: RealtimeEmulatorOptions, input: object = {}): Promise<RealtimeClient> {
    const client = new RealtimeClient(await startEmulator(options));
    await once(client.socket, "open");
    client.session = await client.emulator.session();
    await client.send(update({ audio: { input: { format: PCMU, ...input }, output: { format: PCMU } } }));
    client.events.length = 0;
    return client;
  }

  /** Resolves once the emulator has read the events, and its immediate answers are here. */
  async send(...events: RealtimeEvent[]): Promise<void> {
    for (const event of events) this.socket.send(JSON.stringify(event));
    this.socket.ping();
    await once(this.socket, "pong");
  }

  append(audio: Uint8Array): Promise<void> {
    return this.send({ type: "input_audio_buffer.append", audio: Buffer.from(audio).toString("base64") });
  }

  speak(ms: number): Promise<void> {
    return this.append(tone(PCMU, ms));
  }

  pause(ms: number): Promise<void> {
    return this.append(new Uint8Array(ms * 8).fill(0xff));
  }

  async respond(response?: object): Promise<void> {
    await this.send({ type: "response.create", response });
    await this.session.until(() => this.session.responses.at(-1)?.status !== "in_progress", "the response");
    await this.send();
  }

  got(type: string): RealtimeEvent[] {
    return this.events.filter((event) => event.type === type);
  }

  /** The types received, with each run of one type counted once. */
  get sequence(): string[] {
    return this.events.map(({ type }) => type).filter((type, index, all) => type !== all[index - 1]);
  }

  get audioBytes(): number {
    const deltas = this.got("response.output_audio.delta");
    return deltas.reduce((sum, { delta }) => sum + Buffer.byteLength(String(delta), "base64"), 0);
  }
}
