import { z } from "zod";
import { flowOf } from "../data/index.ts";
import { CHECK_LIMIT_MS } from "../server/definitions/publisher.ts";
import { openRunsBackend } from "./backend.ts";
import { registryAt } from "./listing.ts";
import { loadDefinition } from "./load-flow.ts";
import { print, printJson } from "./print.ts";
import { ApiError } from "./server-api.ts";
import { UsageError } from "./usage-error.ts";

interface PublishOptions {
  registry?: string;
  json?: boolean;
}

const [NAME_TAKEN, TOO_LONG, UNSOUND] = [409, 413, 422];
const ANSWER_LIMIT_MS = CHECK_LIMIT_MS + 30_000;

const published = z.object({
  name: z.string(),
  version: z.int(),
  changed: z.boolean(),
  serving: z.int().nullable(),
});

/** False if the check did not pass. */
export async function publish(path: string, options: PublishOptions): Promise<boolean> {
  const loaded = await loadDefinition(path);
  if (!loaded)
    throw new UsageError(`${path} is a TypeScript flow. Only JSON and YAML are published: serve it instead.`);
  const { definition } = loaded;
  const registry = (await registryAt(options.registry)) ?? loaded.registry;
  // Here a fault is told with its place in the author's file, and before any database is made.
  flowOf(definition, registry);

  await using backend = await openRunsBackend({ mayCreate: true, limitMs: ANSWER_LIMIT_MS });
  await backend.serve(undefined, registry);
  try {
    const answer = published.parse(await backend.api("/flows", definition.document));
    const { name, version, changed, serving } = answer;
    if (options.json) printJson(answer);
    else
      print([
        changed ? `Published ${name} version ${version}.` : `${name} version ${version} is this already.`,
      ]);
    if (serving !== null && serving < version)
      console.error(`The server still gives new calls version ${serving}. Its log has the cause.`);
    return true;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === NAME_TAKEN || error.status === TOO_LONG) throw new UsageError(error.message);
    if (error.status !== UNSOUND) throw error;
    if (options.json) printJson(error.body);
    else print(error.message.split("\n"));
    return false;
  }
}
