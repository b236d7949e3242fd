import { once } from "node:events";
import { checkFlow } from "../../check/check.ts";
import { registryAt } from "../../cli/load-registry.ts";
import { messageOf } from "../../core/errors.ts";
import { flowOf, readDefinition } from "../../data/index.ts";
import type { CheckAnswer, CheckRequest } from "./check-apart.ts";

const parent = process.ppid;

/** A server that is killed cannot end this process, and the search never lets an event in. */
function leaveIfOrphaned(): void {
  if (process.ppid !== parent) process.exit(1);
}

async function answerTo({ name, json, registryFile }: CheckRequest): Promise<CheckAnswer> {
  try {
    const registry = (await registryAt(registryFile)) ?? {};
    const flow = flowOf(readDefinition(json, `${name}.json`), registry);
    return { report: await checkFlow(flow, { pause: leaveIfOrphaned }) };
  } catch (error) {
    return { fault: messageOf(error) };
  }
}

// The registry may have left a connection open.
process.on("disconnect", () => process.exit(1));
const [request] = await once(process, "message");
process.send?.(await answerTo(request));
