import { z } from "zod";
import { systemClock } from "../host/clock.ts";
import { ConfigError } from "../host/config-error.ts";
import { isOperatorToken } from "../store/operator-store.ts";
import { openBackend } from "./backend.ts";
import { loadEnvironment } from "./environment.ts";
import { printable } from "./printable.ts";
import { type Api, allPages } from "./server-api.ts";

export const request = z.looseObject({
  runId: z.string(),
  flow: z.string(),
  forkedFrom: z.string().nullable(),
  effects: z.string(),
  title: z.string(),
  details: z.record(z.string(), z.unknown()),
  decisions: z.array(z.string()),
  permission: z.string(),
  digest: z.string(),
  since: z.string(),
  deadline: z.string().nullable(),
  onHold: z.boolean(),
});

export type Request = z.infer<typeof request>;

export function operatorToken(): string | undefined {
  const token = loadEnvironment().OPERATOR_TOKEN?.trim();
  if (!token || isOperatorToken(token)) return token || undefined;
  throw new ConfigError(
    "OPERATOR_TOKEN is not an operator's token. Copy it again, or get one from: ringfence operators add <name>",
  );
}

function span(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))} s`;
  if (hours < 1) return `${minutes} min`;
  return hours < 24 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/** Each value is whole, and on one line as JSON, so that a caller's text cannot pass for another row. */
export function describeRequest(it: Request): string {
  const now = systemClock.now();
  const left = Date.parse(it.deadline ?? "") - now;
  const fork = it.forkedFrom ? `, a fork of ${it.forkedFrom}, with effects ${it.effects}` : "";
  const rows = [
    ["run", `${it.runId} (${it.flow}${fork})`],
    ["request", it.title],
    ...Object.entries(it.details).map(([name, value]) => ["", `${name}: ${JSON.stringify(value)}`]),
    ["can be", `${it.decisions.join(" or ")}, with the permission "${it.permission}"`],
    ["age", `${span(now - Date.parse(it.since))}${it.onHold ? ", and the caller is on the line" : ""}`],
    [
      "deadline",
      it.deadline ? `${it.deadline}, ${left > 0 ? `in ${span(left)}` : "which has passed"}` : "none",
    ],
    ["digest", it.digest],
  ];
  return rows.map(([name = "", value = ""]) => name.padEnd(10) + printable(value)).join("\n");
}

export async function waitingRequests(api: Api): Promise<Request[]> {
  return z.array(request).parse(await allPages(api, "approvals"));
}

export async function listApprovals(json = false): Promise<void> {
  await using backend = await openBackend(operatorToken());
  const approvals = await waitingRequests(backend.api);
  if (json) console.log(printable(JSON.stringify({ approvals })));
  else console.log(approvals.map(describeRequest).join("\n\n") || "No request is waiting for you.");
}
