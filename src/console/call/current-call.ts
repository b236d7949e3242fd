import type { BrowserCallRequest } from "../../api/catalog.ts";
import type { RunStanding } from "../../api/runs.ts";
import type { BrowserTicket } from "../../carriers/browser/protocol.ts";
import { post } from "../app/api.ts";
import { Store } from "../app/store.ts";
import { credentials } from "../app/token.ts";
import { afterEvent, type CallState, type Dialled, isUp, NO_CALL } from "./call-state.ts";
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

function ticketFor(request: BrowserCallRequest): Promise<BrowserTicket> {
  return post("browser-calls", request);
}

async function connect(dialled: Dialled): Promise<BrowserTicket> {
  const { flow, fork, record } = dialled;
  // Making a fork runs its open effects, so this also shows first that the server has room for its call.
  const ticket = await ticketFor({ flow: flow.name, record });
  if (!fork || callState.get().dialled !== dialled || !isUp(callState.get())) return ticket;
  const { id } = await post<RunStanding>(`runs/${fork.runId}/fork`, { to: fork.seq, effects: fork.effects });
  if (callState.get().dialled === dialled) callState.set({ ...callState.get(), forkId: id });
  return ticketFor({ run: id, record });
}

/** Call this within a click. */
export function dial(dialled: Dialled): void {
  current?.hangUp();
  callState.set({ ...NO_CALL, dialled, activity: "connecting" });
  current = new PageCall((event) => {
    if (event.type === "level")
      microphoneLevel.set(Math.max(event.level, microphoneLevel.get() - METER_FALL));
    else callState.set(afterEvent(callState.get(), event));
  });
  current.place(() => connect(dialled));
}

addEventListener("pagehide", () => current?.hangUp());
// A call must not go on behind a page that has no button to end it.
credentials.subscribe(() => {
  current?.hangUp();
  callState.set(NO_CALL);
});
