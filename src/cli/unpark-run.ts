import { z } from "zod";
import { messageOf } from "../core/errors.ts";
import { apiSource } from "./api-source.ts";
import { openRunsBackend } from "./backend.ts";
import { chosenRun } from "./chosen-runs.ts";
import { registryAt } from "./load-registry.ts";
import { print } from "./print.ts";
import { shippedFlow } from "./shipped-flow.ts";
import { UsageError } from "./usage-error.ts";

interface FlowOptions {
  flow?: string;
  registry?: string;
}

interface SettleOptions extends FlowOptions {
  effect?: string;
  done?: { value: unknown };
  failed?: string;
}

export const standing = z.object({ id: z.string(), status: z.string(), state: z.string() });

/** False if the run is parked again. */
async function unpark(
  prefix: string,
  { flow, registry }: FlowOptions,
  route: string,
  body: object,
): Promise<boolean> {
  await using backend = await openRunsBackend();
  const run = await chosenRun(apiSource(backend.api), prefix);
  await backend.serve(flow ?? shippedFlow(run.flow), await registryAt(registry));
  const answer = await backend.api(`/runs/${run.id}/${route}`, body).catch((error: unknown) => {
    if (!/is not served here/.test(messageOf(error))) throw error;
    throw new UsageError(
      `${messageOf(error)} With no server running, give its flow as --flow PATH, or its effects as --registry FILE.`,
    );
  });
  const { id, status, state } = standing.parse(answer);
  print([
    `The run is ${status === "parked" ? "parked again" : status}, in ${state}. See: ringfence runs show ${id}`,
  ]);
  return status !== "parked";
}

export function retryRun(id: string, options: FlowOptions): Promise<boolean> {
  return unpark(id, options, "retry", {});
}

export async function settleRun(id: string, options: SettleOptions): Promise<boolean> {
  const { effect, done, failed } = options;
  if (!done === !failed)
    throw new UsageError("Say how the effect ended, with either --done JSON or --failed MESSAGE.");
  return unpark(id, options, "settle", { effect, done: done?.value, failed });
}
