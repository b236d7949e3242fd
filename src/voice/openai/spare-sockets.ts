import { once } from "node:events";
import type { WebSocket } from "ws";
import type { Cancel, Clock } from "../../host/clock.ts";
import { Recent } from "../../host/recent.ts";
import { Shortcut } from "../../host/websocket/shortcut.ts";

/** The call's stream comes within a second or two, unless it has gone to another node. */
export const SPARE_MS = 10_000;
export const MAX_SPARES = 50;

export interface Opening {
  socket: WebSocket;
  shortcut: Shortcut;
  /** A spare is then paused, so that nothing is missed before a session listens to it. */
  opened: Promise<unknown>;
}

/** Connections that are opened while phones are being answered. Any call may take any of them. */
export class SpareSockets {
  readonly #connect: () => WebSocket;
  readonly #clock: Clock;
  readonly #spares = new Map<Opening, Cancel>();
  /** A webhook may come twice. */
  readonly #expected = new Recent<string, true>(2 * MAX_SPARES);

  constructor(connect: () => WebSocket, clock: Clock) {
    this.#connect = connect;
    this.#clock = clock;
  }

  add(callId: string): void {
    if (this.#spares.size >= MAX_SPARES || this.#expected.has(callId)) return;
    this.#expected.set(callId, true);
    let spare: Opening;
    try {
      spare = this.open();
    } catch {
      // The call meets the same fault, and reports it.
      return;
    }
    this.#spares.set(
      spare,
      this.#clock.after(SPARE_MS, () => this.#discard(spare)),
    );
    const { socket, opened } = spare;
    const remove = (): void => this.#remove(spare);
    socket
      .on("error", remove)
      .once("close", remove)
      .once("open", () => socket.pause());
    opened.catch(remove);
  }

  /** The oldest. A paused socket does not notice being closed, so it may be dead. */
  take(): Opening | undefined {
    const [spare] = this.#spares.keys();
    if (spare) this.#remove(spare);
    return spare;
  }

  close(): void {
    for (const spare of this.#spares.keys()) this.#discard(spare);
  }

  open(): Opening {
    const socket = this.#connect();
    const shortcut = new Shortcut(socket, "client");
    socket.once("upgrade", (response) => shortcut.attach(response.socket));
    return { socket, shortcut, opened: once(socket, "open") };
  }

  #remove(spare: Opening): void {
    this.#spares.get(spare)?.();
    this.#spares.delete(spare);
  }

  #discard(spare: Opening): void {
    this.#remove(spare);
    spare.socket.terminate();
  }
}
