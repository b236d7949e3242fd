import type { IncomingMessage, ServerResponse } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import { systemClock } from "../../host/clock.ts";
import { keep } from "../strict/bounded.ts";
import { randomId } from "../strict/encoding.ts";
import { type HttpRequest, type LoopbackServer, listen, sendJson } from "../strict/loopback-server.ts";
import { Watch } from "../strict/watch.ts";
import { Connection, eventSchemas } from "./connection.ts";
import { Gate } from "./gate.ts";
import { Rejection } from "./rejection.ts";
import { type Service, Session } from "./session.ts";
import { parseSpeechRequest, sendSpeech } from "./speech.ts";
import type { EmulatedSession, RealtimeEmulatorOptions, RealtimeFaults, SpeechRequest } from "./types.ts";

// A model with an announced shutdown counts as retired already, so that no result depends on the date.
const MODELS = ["gpt-realtime-2.1", "gpt-realtime-2.1-mini", "gpt-realtime-1.5"];
const HTTP_STATUS: Record<string, number> = { invalid_api_key: 401, unknown_url: 404, model_not_found: 404 };
const REFUSAL_CODES: Record<number, string> = { 401: "invalid_api_key", 429: "rate_limit_exceeded" };
const MESSAGE_LIMIT = 16 << 20;

function refusalBody(status: number): string {
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  const code = REFUSAL_CODES[status] ?? null;
  return JSON.stringify({ error: { type, code, param: null, message: "The connection was refused." } });
}

/**
 * OpenAI's Realtime and speech APIs on loopback, with a script in place of the model.
 *
 * @example
 * const openai = await RealtimeEmulator.start({
 *   respond: ({ last }) =>
 *     last?.kind === "caller" ? [{ call: "get_current_state", args: {} }] : [{ say: "How can I help?" }],
 * });
 * // Start the server with `openai.settings` and place a call, then:
 * const session = await openai.session();
 * session.willHear("What can you do?");
 */
export class RealtimeEmulator {
  readonly violations: string[];
  readonly sessions: EmulatedSession[] = [];
  readonly speechRequests: SpeechRequest[] = [];
  readonly faults: RealtimeFaults = {};
  readonly #apiKey = randomId("sk-emulated-");
  readonly #service: Service;
  readonly #sockets: WebSocketServer;
  #server!: LoopbackServer;

  private constructor(options: RealtimeEmulatorOptions) {
    const { respond = () => [], voice, transcribe, clock = systemClock, deadlineMs } = options;
    const watch = new Watch(deadlineMs);
    this.violations = watch.violations;
    this.#service = {
      clock,
      watch,
      faults: this.faults,
      script: respond,
      voice,
      transcribe,
      updates: new Gate(),
      transcripts: new Gate(),
    };
    this.#sockets = new WebSocketServer({
      noServer: true,
      maxPayload: MESSAGE_LIMIT,
      verifyClient: ({ req }, decide) => {
        const rejection = this.#refusal(req.headers.authorization, req.url?.split("?")[0], "/v1/realtime");
        const status = this.faults.refuseConnections;
        if (!rejection)
          return status === undefined ? decide(true) : decide(false, status, refusalBody(status));
        watch.violation(`A connection was rejected (${rejection.code}): ${rejection.message}`);
        decide(false, HTTP_STATUS[rejection.code], JSON.stringify({ error: rejection }));
      },
    });
  }

  static async start(options: RealtimeEmulatorOptions = {}): Promise<RealtimeEmulator> {
    eventSchemas.load();
    const emulator = new RealtimeEmulator(options);
    emulator.#server = await listen(emulator.#service.watch, (request, response) =>
      emulator.#serve(request, response),
    );
    emulator.#server.http.on("upgrade", (request, socket, head) =>
      emulator.#sockets.handleUpgrade(request, socket, head, (client) => emulator.#accept(client, request)),
    );
    return emulator;
  }

  /**
   * The key and addresses, under the server's names for them. They turn early replies off, so that a script is
   * asked only for the replies that a call wants.
   */
  get settings(): Record<string, string> {
    const base = `${this.#server.origin}/v1`;
    return {
      OPENAI_API_KEY: this.#apiKey,
      OPENAI_BASE_URL: base,
      OPENAI_REALTIME_URL: `${base.replace("http", "ws")}/realtime`,
      OPENAI_EARLY_REPLIES: "off",
    };
  }

  /** Waits until that session has connected. */
  async session(index = 0): Promise<EmulatedSession> {
    await this.until(() => index in this.sessions, `Realtime session ${index} to connect`);
    return this.sessions[index] as EmulatedSession;
  }

  /** Leaves each `session.update` unapplied until the returned function is called. Other events carry on. */
  holdUpdates(): () => void {
    return this.#service.updates.hold();
  }

  /** Keeps the caller's transcripts back until the returned function is called, so that they trail the reply. */
  holdTranscripts(): () => void {
    return this.#service.transcripts.hold();
  }

  until(predicate: () => boolean, what: string): Promise<void> {
    return this.#service.watch.until(predicate, what);
  }

  async close(): Promise<void> {
    for (const client of this.#sockets.clients) client.terminate();
    await Promise.all([new Promise((resolve) => this.#sockets.close(resolve)), this.#server.close()]);
    this.#service.watch.close();
  }

  #refusal(
    authorization: string | undefined,
    asked: string | undefined,
    served: string,
  ): Rejection | undefined {
    if (authorization !== `Bearer ${this.#apiKey}`) {
      return new Rejection("invalid_api_key", "The API key is wrong or missing.");
    }
    return asked === served ? undefined : new Rejection("unknown_url", `${asked} is not emulated.`);
  }

  #accept(socket: WebSocket, { url = "", headers }: IncomingMessage): void {
    const { watch, faults } = this.#service;
    const connection = new Connection(socket, watch, faults);
    const model = new URL(url, this.#server.origin).searchParams.get("model");
    const refuse = (closeCode: number, code: string, message: string): void => {
      connection.closeWith(closeCode, new Rejection(code, message));
      watch.violation(`A connection was rejected (${code}): ${message}`);
    };
    if ("openai-beta" in headers)
      refuse(4000, "beta_api_shape_disabled", "The OpenAI-Beta header is refused.");
    else if (!model) refuse(4000, "missing_model", "The URL needs a model parameter.");
    else if (!MODELS.includes(model)) {
      refuse(
        4004,
        "model_not_found",
        `${model} is unknown, retired or retiring. Use one of ${MODELS.join(", ")}.`,
      );
    } else keep(this.sessions, new Session(connection, model, this.#service));
    watch.changed();
  }

  async #serve(request: HttpRequest, response: ServerResponse): Promise<void> {
    const { watch } = this.#service;
    const asked = `${request.method} ${request.path}`;
    try {
      const rejection = this.#refusal(request.headers.authorization, asked, "POST /v1/audio/speech");
      if (rejection) throw rejection;
      const speech = parseSpeechRequest(request);
      keep(this.speechRequests, speech);
      watch.changed();
      await sendSpeech(speech, this.faults.speech, this.#service.voice, response);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      sendJson(response, HTTP_STATUS[error.code] ?? 400, { error });
      watch.violation(`${asked} was rejected (${error.code}): ${error.message}`);
    }
  }
}
