import type { Flow } from "../../core/flow.ts";
import { ConfigError } from "../../host/config-error.ts";
import { isReserved } from "../../host/package-files.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Database } from "../../store/database.ts";
import { DefinitionStore } from "../../store/definition-store.ts";
import { queueOf } from "../../store/job-queue.ts";

export const FLOW_NAME: RegExp = /^[a-z][a-z0-9-]*$/;

/** A definition has the name of a TypeScript flow, so one version number could come to mean both. */
export class NameTakenError extends ConfigError {}

async function whyTaken({ flows, services }: Runtime, name: string, trial: boolean): Promise<string | false> {
  if (isReserved(name)) return "is shipped";
  if (flows.some((flow) => flow.name === name)) return "this server has";
  const store = new DefinitionStore(services.db);
  // Asked first, so that the queue of a version which is stored meanwhile is not taken for another flow's.
  const queues = [...(await services.queue.liveNodes()).values()].flat();
  const ours = (await store.stored(name)).map((version) => queueOf(name, version));
  if (queues.some((it) => it.startsWith(`${name}/`) && !ours.includes(it))) return "another node has";
  const runs = await store.foreignRuns(name);
  if (runs === "open") return "has open runs";
  // Publishing takes a name over on purpose. A trial must not keep the flow that has it from starting again.
  return trial && runs === "ended" && (await store.published(name, 1)).length === 0 && "has stored runs";
}

export async function refuseTakenName(runtime: Runtime, name: string, trial = false): Promise<void> {
  const why = await whyTaken(runtime, name, trial);
  if (why)
    throw new NameTakenError(`"${name}" is a TypeScript flow that ${why}. Give the definition another name.`);
}

/** A TypeScript flow can take a definition's name over, but none of its version numbers. */
export async function refuseStoredVersion(db: Database, { name, version }: Flow): Promise<void> {
  const last = (await new DefinitionStore(db).stored(name)).at(-1) ?? 0;
  if (version > last) return;
  throw new ConfigError(
    `The database has a definition named "${name}", up to version ${last}. Rename the TypeScript flow, or give it version ${last + 1}.`,
  );
}
