import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import { z } from "zod";
import type { LoadedRegistry } from "../server/definitions/built-versions.ts";
import { CHECK_LIMIT_MS } from "../server/definitions/checks.ts";
import { openRunsBackend } from "./backend.ts";
import { loadDefinition, locate } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { print, printJson } from "./print.ts";
import { ApiError } from "./server-api.ts";
import { UsageError } from "./usage-error.ts";

interface PublishOptions {
  registry?: string;
  json?: boolean;
}

interface Request {
  route: string;
  body: object;
  /** For when no server is running. One that is has its own. */
  registry: LoadedRegistry | undefined;
  mayCreate: boolean;
}

/** No such version, a name that is taken, and a body that is too long. */
const UNUSABLE = [404, 409, 413];
const UNSOUND = 422;
const ANSWER_LIMIT_MS = CHECK_LIMIT_MS + 30_000;

const published = z.object({
  name: z.string(),
  version: z.int(),
  changed: z.boolean(),
  serving: z.int().nullable(),
});

function tell(answer: z.infer<typeof published>, { json }: PublishOptions, where: string): void {
  const { name, version, changed, serving } = answer;
  if (json) printJson(answer);
  else if (changed) print([`Published ${name} version ${version}.`]);
  else print([`Nothing has changed: this is ${name} version ${version}.`]);
  // In the wrong folder, or with the wrong PORT, it has gone to a database that takes no calls.
  if (serving === null) console.error(`It is in ${where}, for any server that serves ${name} from there.`);
  else if (serving < version)
    console.error(`The server still gives new calls version ${serving}. Its log has the cause.`);
}

async function send(
  { route, body, registry, mayCreate }: Request,
  options: PublishOptions,
): Promise<boolean> {
  await using backend = await openRunsBackend({ mayCreate, limitMs: ANSWER_LIMIT_MS });
  await backend.serve(undefined, registry);
  try {
    tell(published.parse(await backend.api(route, body)), options, backend.database);
    return true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (UNUSABLE.includes(error.status)) throw new UsageError(error.message);
    if (error.status !== UNSOUND) throw error;
    if (options.json) printJson(error.body);
    else print(error.message.split("\n"));
    return false;
  }
}

/** False if the check did not pass. */
export async function publish(path: string, options: PublishOptions): Promise<boolean> {
  const loaded = await loadDefinition(path, await registryAt(options.registry));
  if (!loaded)
    throw new UsageError(`${path} is a TypeScript flow. Only JSON and YAML are published: serve it instead.`);
  // The file as it is written, so that a fault which only the server can find is told with its place.
  const file = locate(path);
  const route = `/flows?${new URLSearchParams({ file: relative(".", file) })}`;
  return send({ route, body: await readFile(file), registry: loaded.registry, mayCreate: true }, options);
}

/** Publishes a stored version again. False if the check did not pass. */
export async function rollBack(name: string, version: number, options: PublishOptions): Promise<boolean> {
  const route = `/flows/${encodeURIComponent(name)}/versions/${version}/publish`;
  return send({ route, body: {}, registry: await registryAt(options.registry), mayCreate: false }, options);
}
