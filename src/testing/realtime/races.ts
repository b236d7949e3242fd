import type { EmulatedSession } from "./types.ts";

/** Whether a violation is only a request that lost to a response which voice detection began. No client can help that. */
export function lostToVoiceDetection(violation: string, sessions: readonly EmulatedSession[]): boolean {
  const rival = /already has an active response: (\w+)/.exec(violation)?.[1];
  return sessions.some(({ responses }) => responses.some((it) => it.id === rival && it.startedBy === "vad"));
}
