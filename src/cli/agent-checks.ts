import { mastraAgent, NO_MODEL, resolveModel } from "../agents/model.ts";
import { modelFault } from "../agents/model-fault.ts";
import { agentsIn } from "../agents/readiness.ts";
import { ratesOf } from "../agents/usage.ts";
import type { Flow } from "../core/flow.ts";
import type { ModelSettings } from "../core/text-model.ts";
import { systemClock } from "../host/clock.ts";

const ANSWER_MS = 60_000;

/** Why the flow's agents cannot be asked, if they cannot. */
export function missingModel(flow: Flow, { model }: ModelSettings): string | undefined {
  const names = agentsIn(flow, "default_model");
  return model || names.length === 0
    ? undefined
    : `${names.join(", ")} will take the error path. ${NO_MODEL}`;
}

export function missingPrice({ model, prices }: ModelSettings): string | undefined {
  if (!model || ratesOf(model, prices)) return undefined;
  return `${model} has no price, so only its tokens are booked. Add it to MODEL_PRICES.`;
}

export async function askOnce(settings: ModelSettings): Promise<string> {
  const model = resolveModel(settings);
  const agent = await mastraAgent({ name: "doctor", instructions: "Say the one word: ready.", model });
  const { finishReason } = await agent
    .generate("Are you ready?", { abortSignal: AbortSignal.timeout(ANSWER_MS) })
    .then((result) => (result.error ? Promise.reject(result.error) : result))
    .catch((error: unknown) => Promise.reject(modelFault(error, model, systemClock.now())));
  if (finishReason === "aborted") throw new Error(`${model.name} did not answer in ${ANSWER_MS / 1000} s.`);
  return `${model.name} answers`;
}
