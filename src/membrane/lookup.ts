import type { Lookup, MastraTool } from "../core/definition.ts";
import { isRecord, type Json, type JsonObject, toJson } from "../core/json.ts";
import { parseParams } from "../core/values/params.ts";
import { withDeadline } from "../host/deadline.ts";
import type { Run } from "../runtime/run.ts";

const LOOKUP_LIMIT_MS = 5_000;
const MAX_RESULT_LENGTH = 32_000;

export type LookupResult = { ok: true; result: Json } | { ok: false; hint: string };

/** Runs a look-up that the machine has allowed. Throws if it throws, hangs or returns too much. */
export async function runLookup(
  run: Run,
  name: string,
  params: Json,
  context: JsonObject,
): Promise<LookupResult> {
  const tool = run.flow.tools.get(name);
  if (!tool) throw new Error(`The flow has no look-up named ${name}.`);
  const abort = new AbortController();
  const work = invoke(
    run,
    tool,
    params,
    run.flow.asides.has(name) ? {} : structuredClone(context),
    abort.signal,
  );
  const found = await withDeadline(run.services.clock, LOOKUP_LIMIT_MS, name, work).finally(() =>
    abort.abort(),
  );
  if (JSON.stringify(found).length > MAX_RESULT_LENGTH) {
    throw new Error(
      `${name} returned more than ${MAX_RESULT_LENGTH} characters. Return less: a model must read it.`,
    );
  }
  return found;
}

async function invoke(
  run: Run,
  tool: Lookup | MastraTool,
  given: Json,
  context: JsonObject,
  signal: AbortSignal,
): Promise<LookupResult> {
  const db = run.services.db.readOnly;
  if ("run" in tool) {
    const { language } = run;
    const now = run.services.clock.now();
    const params = parseParams(tool.params ?? {}, given, { language, now });
    if (!params.ok) return params;
    const result = await tool.run(context as never, { params: params.value as never, db, signal, now });
    return { ok: true, result: typeof result === "string" ? language.translate(result) : toJson(result) };
  }
  const { RequestContext } = await import("@mastra/core/request-context");
  const requestContext = new RequestContext();
  requestContext.set("context", context);
  requestContext.set("db", db);
  const result = await tool.execute?.(given as never, { requestContext, abortSignal: signal } as never);
  // Mastra reports input that fails its schema as a value.
  const invalid = isRecord(result) && result.error === true && "validationErrors" in result;
  return invalid ? { ok: false, hint: String(result.message) } : { ok: true, result: toJson(result) };
}
