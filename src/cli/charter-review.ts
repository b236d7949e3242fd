import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline/promises";
import type { Approval } from "../core/approval.ts";
import { messageOf } from "../core/errors.ts";
import { pause, systemClock } from "../host/clock.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { apiRoutes } from "../server/api.ts";
import { print } from "./print.ts";
import { apiThrough } from "./server-api.ts";

const ANSWER_WAIT_MS = 30 * 60_000;
const TYPED_AHEAD_MS = 100;

const HEADINGS: Record<string, string> = {
  definition: "The definition",
  diagram: "Its diagram",
  check: "The check",
  reach: "What it can reach",
};

/** A margin, so that no line of a model's can pass for one of ours. */
export function quoted(text: string): string[] {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => `  | ${line}`.trimEnd());
}

/** All that the digest covers. */
export function showRequest({ title, details, digest }: Approval): void {
  const parts = Object.entries(details).flatMap(([field, value]) => {
    const text = [value].flat().map((it) => (typeof it === "string" ? it : JSON.stringify(it)));
    return ["", HEADINGS[field] ?? field, ...quoted(text.join("\n") || "None.")];
  });
  print([...parts, "", `request  ${title}`, `digest   ${digest}`]);
}

async function askedVerdict(interrupted: AbortSignal): Promise<{ verb: string; note?: string } | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const signal = AbortSignal.any([interrupted, AbortSignal.timeout(ANSWER_WAIT_MS)]);
  const ask = async (question: string): Promise<string> =>
    (await terminal.question(question, { signal })).trim();
  try {
    const answer = await ask("\nPublish it? [yes, no, or Enter to decide later] ");
    if (/^y(es)?$/i.test(answer)) return { verb: "approve" };
    if (!/^no?$/i.test(answer)) return undefined;
    const note = await ask("What should the model change? [Enter to end the run] ");
    return { verb: "deny", ...(note && { note }) };
  } catch {
    // Ctrl-C, Ctrl-D and the time limit all leave the cursor after the question.
    console.log();
    return undefined;
  } finally {
    terminal.close();
  }
}

/** Asks at the terminal, and decides as the token's operator through the API's own route. False if nothing was decided. */
export async function askOperator(
  runtime: Runtime,
  runId: string,
  { digest }: Approval,
  token: string,
  interrupted: AbortSignal,
): Promise<boolean> {
  const routes = apiRoutes({ adminToken: randomUUID(), runtime, isRinging: async () => false });
  const api = apiThrough(async (path, init) => routes.request(path, init), "The database", token);
  // A key that was pressed while the model wrote is no answer to a draft that had not been shown.
  await dropTypedAhead();
  const verdict = await askedVerdict(interrupted);
  if (!verdict) return false;
  try {
    await api(`/approvals/${runId}/${verdict.verb}`, { digest, note: verdict.note });
    return true;
  } catch (error) {
    print([`refused  ${messageOf(error)}`]);
    return false;
  }
}

async function dropTypedAhead(): Promise<void> {
  const { stdin } = process;
  // In raw mode the terminal also gives up a line that has no Enter yet.
  stdin.setRawMode(true).resume();
  await pause(systemClock, TYPED_AHEAD_MS);
  stdin.pause().setRawMode(false);
}
