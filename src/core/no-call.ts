import type { z } from "zod";
import { describeIssues } from "./definition-problems.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import { type Ending, NO_OPENING, type Opening } from "./input.ts";
import { copyOf, type JsonObject, toExactJson } from "./json.ts";
import { activeNodes, type Snapshot } from "./snapshot.ts";
import { metaOf } from "./state-nodes.ts";
import { fill } from "./template.ts";
import { parseParams } from "./values/params.ts";
import { combinations, START } from "./values/samples.ts";

/** What a flow with no call gives when it is done. */
export interface Output<TContext = never, TSchema extends z.ZodType = z.ZodType> {
  schema: TSchema;
  from: (context: TContext) => NoInfer<z.input<TSchema>>;
}

/** The inputs that a run was to start with do not fit its flow. */
export class InputError extends FlowError {
  override name = "InputError";
}

export function takesNoCalls(name: string): string {
  return `${name} takes no calls, as it has calls: false. Start it with: ringfence run`;
}

export function openingWith(input: JsonObject): Opening {
  return { ...NO_OPENING, input };
}

/** Throws an `InputError` that names the input at fault. */
export function readInputs({ name, inputs, language }: Flow, given: unknown, now: number): JsonObject {
  const names = Object.keys(inputs);
  const refuse = (why: string): never => {
    throw new InputError(`${name} cannot start. ${why}`);
  };
  const unknown = Object.keys(Object(given)).find((it) => !names.includes(it));
  if (unknown !== undefined) refuse(`It has no input "${unknown}". It takes: ${names.join(", ") || "none"}.`);
  const missing = names.filter((it) => Object(given)[it] === undefined && !inputs[it]?.optional);
  if (missing.length > 0) refuse(`It needs the input${missing.length > 1 ? "s" : ""} ${missing.join(", ")}.`);
  const read = parseParams(inputs, given, { language, now });
  return read.ok ? (read.value as JsonObject) : refuse(read.hint);
}

/** What a flow is tried with as it is defined. With no call, its `context` may count on every input. */
export function trialOpening(flow: Flow): Opening {
  if (flow.calls) return NO_OPENING;
  const setting = { language: flow.language, now: START };
  const everyday = Object.entries(flow.inputs).map(([name, value]) => {
    const [sample] = combinations({ [name]: value }, { texts: [], numbers: [] }, setting);
    if (!sample) throw new FlowError(`inputs.${name}: it needs examples, for the flow to be tried with.`);
    return sample;
  });
  return openingWith(readInputs(flow, Object.assign({}, ...everyday), START));
}

/** How a run with no call has ended, now that it is in a final state. Throws if its output does not fit. */
export function resultOf(flow: Flow, snapshot: Snapshot): Ending {
  const { context } = snapshot;
  const [fails] = activeNodes(flow, snapshot).flatMap((node) => metaOf(node).fails ?? []);
  if (fails) return { status: "failed", error: fill(fails, context, flow.language, flow.fieldTypes) };
  const { output } = flow.definition;
  if (!output) return { status: "done", output: null };
  const { data, error } = output.schema.safeParse(output.from(copyOf(context) as never));
  if (error)
    throw new FlowError(
      `The output does not fit its schema. ${describeIssues(error, ["output"]).join("; ")}`,
    );
  return { status: "done", output: toExactJson(data, "output") };
}
