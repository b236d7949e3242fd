import { WebSocket } from "ws";
import { keep } from "../strict/bounded.ts";
import { fromJson, isRecord } from "../strict/encoding.ts";
import { type SchemaFault, VendorSchemas } from "../strict/schemas.ts";
import type { Watch } from "../strict/watch.ts";
import { newId } from "./conversation.ts";
import { Rejection } from "./rejection.ts";
import type { RealtimeEvent, RealtimeFaults } from "./types.ts";

export const eventSchemas: VendorSchemas = new VendorSchemas("openai-realtime");

const UNREAD_LIMIT = 64 << 20;
const NULLABLE = ["transcription", "transcript"];
const APPEND = "input_audio_buffer.append";

// The openai package's types allow neither null. Yet its comments say that one turns transcription off,
// and the Agents SDK throws on a spoken item that lacks the other.
function check(union: string, event: Record<string, unknown>): SchemaFault | undefined {
  if (!event.session && !event.item) return eventSchemas.checkEvent(union, event);
  const text = JSON.stringify(event, (key, value) =>
    NULLABLE.includes(key) && value === null ? undefined : value,
  );
  return eventSchemas.checkEvent(union, JSON.parse(text));
}

/** A session's socket. Every event that crosses it, either way, is checked against the vendor's types. */
export class Connection {
  readonly received: RealtimeEvent[] = [];
  closeCode: number | undefined;
  readonly #socket: WebSocket;
  readonly #watch: Watch;
  readonly #faults: RealtimeFaults;

  constructor(socket: WebSocket, watch: Watch, faults: RealtimeFaults) {
    this.#socket = socket;
    this.#watch = watch;
    this.#faults = faults;
    socket.on("error", (error) =>
      watch.violation(`The client broke the WebSocket protocol: ${error.message}`),
    );
  }

  listen(handle: (event: RealtimeEvent) => void, closed: () => void): void {
    this.#socket.on("message", (data, binary) => {
      const event = binary ? undefined : fromJson(data.toString());
      this.attempt(isRecord(event) ? event : {}, () => {
        if (!isRecord(event))
          throw new Rejection("invalid_json", "An event must be a JSON object in a text frame.");
        this.#record(event as RealtimeEvent);
        const fault = check("RealtimeClientEvent", event);
        if (fault) throw new Rejection(fault.code, fault.message, fault.param);
        if (!this.#faults.silent) handle(event as RealtimeEvent);
      });
    });
    this.#socket.on("close", (code) => {
      this.closeCode = code;
      closed();
      this.#watch.changed();
    });
  }

  /** Does the work of a client event, and answers with an error if it is rejected. */
  attempt(event: Record<string, unknown>, work: () => void): void {
    try {
      work();
    } catch (error) {
      const rejection = error instanceof Rejection ? error : new Rejection("server_error", String(error));
      this.sendError(rejection, event);
      this.#watch.violation(
        `${event.type ?? "A frame"} was rejected (${rejection.code}): ${rejection.message}`,
      );
    }
    this.#watch.changed();
  }

  sendError(rejection: Rejection, cause: Record<string, unknown> = {}): void {
    const event_id = typeof cause.event_id === "string" ? cause.event_id : null;
    this.send({ type: "error", error: { ...rejection.toJSON(), event_id } });
  }

  /** `identity` holds the fields of a session that the service sends but the SDK's types lack. */
  send(event: RealtimeEvent, identity?: object): void {
    const whole = { event_id: newId("event"), ...event };
    const fault = check("RealtimeServerEvent", whole);
    if (fault) throw new Error(`The server event ${event.type} does not fit the schema. ${fault.message}`);
    if (!this.#faults.silent && this.#socket.readyState === WebSocket.OPEN) {
      const session = isRecord(event.session) ? { ...identity, ...event.session } : undefined;
      this.#socket.send(JSON.stringify({ ...whole, session }));
      if (this.#socket.bufferedAmount > UNREAD_LIMIT) {
        this.drop();
        this.#watch.violation("The client stopped reading the socket.");
      }
    }
    this.#watch.changed();
  }

  closeWith(code: number, rejection: Rejection): void {
    this.sendError(rejection);
    this.#socket.close(code, rejection.code);
  }

  drop(): void {
    this.#socket.terminate();
  }

  #record(event: RealtimeEvent): void {
    const last = this.received.at(-1);
    if (event.type !== APPEND) keep(this.received, event);
    else if (last?.type === APPEND) last.count = Number(last.count) + 1;
    else keep(this.received, { type: APPEND, count: 1 });
  }
}
