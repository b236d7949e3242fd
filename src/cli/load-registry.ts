import { resolve } from "node:path";
import { z } from "zod";
import { describeIssues, effectOrSaga } from "../core/definition-problems.ts";
import { FlowError } from "../core/errors.ts";
import { isRecord } from "../core/json.ts";
import type { Registry } from "../data/index.ts";
import type { LoadedRegistry } from "../server/definitions/built-versions.ts";
import { importCode } from "./import-code.ts";

const registry = z
  .strictObject({
    effects: z.record(z.string(), effectOrSaga),
    tools: z.record(z.string(), z.looseObject({}, "wrap it in lookup()")),
    migrations: z.array(z.string()),
    descriptions: z.record(z.string(), z.string()),
  })
  .partial();

/** Nothing for no path. */
export async function registryAt(path: string | undefined): Promise<LoadedRegistry | undefined> {
  if (path === undefined) return undefined;
  const loaded = await importCode(resolve(path), path);
  if (!isRecord(loaded))
    throw new FlowError(
      `${path} exports no registry. Write: export default { effects: { ... }, tools: { ... } }`,
    );
  const problems = describeIssues(registry.safeParse(loaded).error);
  if (problems.length > 0)
    throw new FlowError([`The registry ${path} cannot be used:`, ...problems].join("\n  - "));
  return { ...(loaded as Registry), file: resolve(path) };
}
