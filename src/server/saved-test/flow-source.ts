import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type FlowSource, specifierOf } from "../../check/test-source.ts";
import type { Flow } from "../../core/flow.ts";
import { readDefinition } from "../../data/index.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { flowOfRun } from "../../runtime/versions.ts";
import { definitionsIn } from "../../store/definition-source.ts";
import type { RunRecord } from "../../store/run-source.ts";
import { RetraceError } from "./retrace.ts";

/** The absolute paths that a served flow and its registry were loaded from, where they are known. */
export interface FlowFiles {
  flow?: string | undefined;
  registry?: string | undefined;
}

export interface TestedFlow {
  flow: Flow;
  source: FlowSource;
  notes: string[];
}

const FOLDER = "test";
const WHERE = `Save it in ${FOLDER}/, in the folder that the server was started in. Its imports lead from there.`;

const specifier = (path: string): string => specifierOf(path, resolve(FOLDER));

/** The order of keys is part of a flow. */
function holds(file: string, document: object): Promise<boolean> {
  return readFile(file)
    .then((bytes) => JSON.stringify(readDefinition(bytes, file).document) === JSON.stringify(document))
    .catch(() => false);
}

/** The flow to play a run on, and how a test gets that same flow. */
export async function testedFlow(runtime: Runtime, run: RunRecord, files: FlowFiles): Promise<TestedFlow> {
  // After a reload the node may still have the run's own code, but the file that a test imports has not.
  const flow = runtime.flows.find(({ name }) => name === run.flow) ?? (await flowOfRun(runtime, run));
  if (!flow) throw new RetraceError(`${run.flow} version ${run.flowVersion} is not served here.`);
  const stored = await definitionsIn(runtime.services.db).version(run.flow, flow.version);
  if (!stored) {
    if (files.flow) return { flow, source: { module: specifier(files.flow) }, notes: [WHERE] };
    const unknown = `The server does not know the file of ${run.flow}. Point the import of "./flow.ts" at it.`;
    return { flow, source: { module: "./flow.ts" }, notes: [unknown] };
  }
  const registry = files.registry && specifier(files.registry);
  if (files.flow && (await holds(files.flow, stored.document)))
    return { flow, source: { file: specifier(files.flow), registry }, notes: [WHERE] };
  const copied = `The server has no file that holds ${run.flow} version ${flow.version}, so the test has a copy of it. To test later edits, give readFlow a file's path in its place.`;
  return {
    flow,
    source: { document: stored.document, registry },
    notes: registry ? [WHERE, copied] : [copied],
  };
}
