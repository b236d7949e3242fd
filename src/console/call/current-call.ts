import type { BrowserCallRequest } from "../../api/catalog.ts";
import type { RunStanding } from "../../api/runs.ts";
import type { BrowserTicket } from "../../carriers/browser/protocol.ts";
import { post } from "../app/api.ts";
import { Store } from "../app/store.ts";
import { credentials } from "../app/token.ts";
import { afterEvent, type CallState, type Dialled, NO_CALL } from "./call-state.ts";
import { PageCall } from "./page-call.ts";

/** For each 20 ms frame: the meter rises at once and falls slowly, so that it does not flicker. */
const METER_FALL = 0.03;

/** A tab has one call, which goes on while other pages are open: its approval may be waiting on one. */
export const callState = new Store<CallState>(NO_CALL);
export const microphoneLevel = new Store(0);

let current: PageCall | undefined;

export function line(): PageCall | undefined {
  return current;
}

async function ticketFor({ flow, fork, record }: Dialled, effects: boolean): Promise<BrowserTicket> {
  const forked = fork && (await post<RunStanding>(`runs/${fork.runId}/fork`, { to: fork.seq, effects }));
  const request: BrowserCallRequest = { ...(forked ? { run: forked.id } : { flow: flow.name }), record };
  return post("browser-calls", request);
}

/** Call this within a click. `effects`: those of a fork are to be real. */
export function dial(dialled: Dialled, { effects = false } = {}): void {
  current?.hangUp();
  callState.set({ ...NO_CALL, dialled, activity: "connecting" });
  current = new PageCall((event) => {
    if (event.type === "level")
      microphoneLevel.set(Math.max(event.level, microphoneLevel.get() - METER_FALL));
    else callState.set(afterEvent(callState.get(), event));
  });
  current.place(() => ticketFor(dialled, effects));
}

addEventListener("pagehide", () => current?.hangUp());
// A call must not go on behind a page that has no button to end it.
credentials.subscribe(() => {
  current?.hangUp();
  callState.set(NO_CALL);
});
