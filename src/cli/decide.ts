import { createInterface } from "node:readline/promises";
import { z } from "zod";
import { ConfigError } from "../host/config-error.ts";
import { describeRequest, operatorToken, type Request, request, waitingRequests } from "./approvals.ts";
import { openBackend } from "./backend.ts";
import { registryAt } from "./load-registry.ts";
import { printable } from "./printable.ts";
import { type Api, ApiError } from "./server-api.ts";
import { shippedFlow } from "./shipped-flow.ts";
import { UsageError } from "./usage-error.ts";

export interface DecideOptions {
  digest?: string;
  note?: string;
  flow?: string;
  registry?: string;
  json?: boolean;
}

type Verb = "approve" | "deny";

const ANSWER_WAIT_MS = 5 * 60_000;

const ofFlow = z.object({ flow: z.string() });
const refused = z.object({ request });
const decided = z.looseObject({
  decision: z.string(),
  operator: z.string(),
  repeated: z.boolean(),
  state: z.string(),
  request: request.nullable(),
});

function quoted(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Shows the request, and gives its digest once the operator has said yes to it. */
async function confirm(
  verb: Verb,
  shown: Request,
  { note, flow, registry, json }: DecideOptions,
): Promise<string> {
  console.log(json ? printable(JSON.stringify(shown)) : describeRequest(shown));
  if (!shown.decisions.includes(verb === "approve" ? "approved" : "denied"))
    throw new Error(`This request can only be ${shown.decisions.join(" or ")}.`);
  if (json || !process.stdin.isTTY || !process.stdout.isTTY) {
    const flags = Object.entries({ digest: shown.digest, note, flow, registry }).flatMap(([name, value]) =>
      value ? [`--${name} ${quoted(value)}`] : [],
    );
    throw new UsageError(
      `Nothing was decided. To ${verb} exactly this request, run:\n  ringfence ${verb} ${shown.runId} ${flags.join(" ")}`,
    );
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal
    .question(`\nDo you ${verb} this request? [y/N] `, { signal: AbortSignal.timeout(ANSWER_WAIT_MS) })
    .catch(() => "")
    .finally(() => terminal.close());
  if (/^y(es)?$/i.test(answer.trim())) return shown.digest;
  throw new Error("Nothing was decided.");
}

function explain(error: unknown, { json }: DecideOptions): never {
  if (!(error instanceof ApiError)) throw error;
  const present = refused.safeParse(error.body).data?.request;
  if (json) console.log(printable(JSON.stringify(error.body)));
  else if (present) console.log(`The request now stands so:\n${describeRequest(present)}`);
  const mend = /is not served here/.test(error.message)
    ? " With no server running, give it as --flow PATH, or its effects as --registry FILE."
    : "";
  // A guard's reason can quote the caller.
  throw new Error(printable(error.message) + mend);
}

/** An operator may have no right to list runs, so the start of an id is looked for among their requests. */
async function wholeId(api: Api, prefix: string): Promise<string> {
  if (z.guid().safeParse(prefix).success) return prefix;
  const bare = (id: string): string => id.replaceAll("-", "");
  const ids = (await waitingRequests(api)).map(({ runId }) => runId);
  const [id, another] = ids.filter((it) => bare(it).startsWith(bare(prefix)));
  if (id && !another) return id;
  throw new UsageError(
    `${id ? "More than one" : "No"} request that waits for you has a run that starts with ${prefix}. Give the whole id.`,
  );
}

export async function decide(verb: Verb, prefix: string, options: DecideOptions): Promise<void> {
  const token = operatorToken();
  if (!token) {
    throw new ConfigError(
      "A decision needs a name. Set OPERATOR_TOKEN to your token, or get one from: ringfence operators add <name>",
    );
  }
  await using backend = await openBackend(token);
  const path = `/approvals/${await wholeId(backend.api, prefix)}`;
  const found = await backend.api(path).catch((error: unknown) => {
    // The request may be gone because this very command has settled it before.
    if (options.digest && error instanceof ApiError && ofFlow.safeParse(error.body).success)
      return error.body;
    throw error;
  });
  const flow = options.flow ?? shippedFlow(ofFlow.parse(found).flow);
  const digest = options.digest ?? (await confirm(verb, request.parse(found), options));
  await backend.serve(flow, await registryAt(options.registry));

  const answer = decided.parse(
    await backend
      .api(`${path}/${verb}`, { digest, note: options.note })
      .catch((error: unknown) => explain(error, options)),
  );
  if (options.json) return console.log(printable(JSON.stringify(answer)));
  const { operator, decision, repeated, state } = answer;
  console.log(
    repeated
      ? `${operator} had ${decision} this request already, so nothing has changed. The run is in ${state}.`
      : `${operator} ${decision} the request. The run went to ${state}.`,
  );
  if (answer.request) console.log(`\nIt waits for another decision:\n${describeRequest(answer.request)}`);
}
