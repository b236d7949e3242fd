import type { Hono } from "hono";
import type { Dialler, RemoteControl, Switchboard } from "../call/carrier.ts";
import type { Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";

export interface CarrierServices {
  switchboard: Switchboard;
  /** Told when a phone call's first stream is asked for, so that its model can be connecting meanwhile. */
  expectCall?(callId: string): void;
  clock: Clock;
  log: Log;
}

export interface Carrier {
  readonly name: string;
  /** Mounted under `/<name>`. */
  readonly routes: Hono;
  /** For a carrier that can place calls. */
  readonly dialler?: Dialler;
  /** For a carrier whose calls can be reached without their streams. */
  readonly remote?: RemoteControl;
}

export function socketUrl(publicUrl: string, path: string): string {
  return `${publicUrl.replace(/^http/, "ws")}${path}`;
}

/** With a 503, on which a proxy or the carrier tries again, and may reach another node. */
export const DRAINING = "This server is stopping, and takes no new calls.\n";

export const UNSERVED = "Rejected a call, because no flow answers the number that was dialled.";
