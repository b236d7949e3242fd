import { FlowError, messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { upgradeIn } from "../core/replay.ts";
import { type DataDefinition, flowOf, type Registry } from "../data/index.ts";
import { givesWay } from "../host/package-files.ts";
import { definitionIn } from "../server/definitions/built-versions.ts";
import type { DefinitionSource } from "../store/definition-source.ts";
import type { RunRecord } from "../store/run-source.ts";
import { earlierVersion, loadDefinition, loadFlow } from "./load-flow.ts";
import { registryAt } from "./load-registry.ts";
import { shippedFlow } from "./shipped-flow.ts";
import { UsageError } from "./usage-error.ts";

function built(definition: DataDefinition, registry: Registry, version: number): Flow {
  try {
    return flowOf(definition, registry, version);
  } catch (error) {
    if (!(error instanceof FlowError)) throw error;
    throw new UsageError(`${messageOf(error)}\n  Give the flow's effects and look-ups as --registry FILE.`);
  }
}

/** The flows that may have taken a run's steps, each with the path that it came from, if any. */
export async function flowsOfRun(
  run: RunRecord,
  source: Partial<DefinitionSource>,
  options: { flow?: string[]; registry?: string },
): Promise<Map<Flow, string>> {
  const { flow: name, flowVersion, journal } = run;
  const versions = new Set([flowVersion, ...journal.flatMap((entry) => upgradeIn(entry)?.from ?? [])]);
  const registry = await registryAt(options.registry);
  const found = await source.version?.(name, flowVersion);
  const stored = found && definitionIn(found);
  const paths = new Map<Flow, string>();
  const add = (flow: Flow, path: string): void => {
    if (flow.name !== name)
      throw new UsageError(`${path} is the flow ${flow.name}, and the run is of ${name}.`);
    paths.set(flow, path);
  };
  // The shipped flow comes last, so that it stands in only for a version that was not given.
  const shipped = stored && givesWay(name) ? undefined : shippedFlow(name);
  for (const path of [...(options.flow ?? []), shipped ?? []].flat()) {
    const data = await loadDefinition(path, registry);
    if (!data) {
      const earlier = [...versions].flatMap((version) => earlierVersion(path, version) ?? []);
      for (const file of [path, ...earlier]) add(await loadFlow(file), file);
    } else if (![...paths.keys()].some(({ version }) => version === flowVersion)) {
      // The file may have been edited since, so beside a stored version it only brings its registry.
      const definition = stored && data.definition.name === name ? stored : data.definition;
      add(built(definition, data.registry, flowVersion), path);
    }
  }
  if (stored && ![...paths.keys()].some(({ version }) => version === flowVersion))
    add(built(stored, registry ?? {}, flowVersion), "");
  return paths;
}
