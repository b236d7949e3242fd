import type { BrowserTicket, FlowInfo } from "../carriers/browser/protocol.ts";
import { storedToken } from "./token.ts";

const DEADLINE_MS = 15_000;

/** `problem` is written for the person at the page. */
export type Answer<T> = { ok: true; value: T } | { ok: false; signedOut: boolean; problem: string };

const WRONG_TOKEN: Answer<never> = {
  ok: false,
  signedOut: true,
  problem: "The server did not accept that token. Use its newest link, or its ADMIN_TOKEN.",
};

export function fetchFlow(): Promise<Answer<FlowInfo>> {
  return ask("GET", "/api/flow");
}

export function fetchTicket(): Promise<Answer<BrowserTicket>> {
  return ask("POST", "/api/browser-calls");
}

async function ask<T>(method: string, path: string): Promise<Answer<T>> {
  const token = storedToken() ?? "";
  // fetch would throw on such a header, which would look like a server that is down.
  if (!/^[ -~]+$/.test(token)) return WRONG_TOKEN;
  try {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(path, { method, headers, signal: AbortSignal.timeout(DEADLINE_MS) });
    if (response.ok) return { ok: true, value: (await response.json()) as T };
    if (response.status === 401) return WRONG_TOKEN;
    const body = (await response.json().catch(() => null)) as { error?: string } | null;
    const problem = body?.error ?? `The server answered with status ${response.status}. Try again.`;
    return { ok: false, signedOut: false, problem };
  } catch {
    const problem = "The server cannot be reached. Check that it is still running, then try again.";
    return { ok: false, signedOut: false, problem };
  }
}
