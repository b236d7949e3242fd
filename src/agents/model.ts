import type { Agent, ToolsInput } from "@mastra/core/agent";
import type { MastraModelConfig } from "@mastra/core/llm";
import { isRecord } from "../core/json.ts";
import type { ModelSettings } from "../core/text-model.ts";
import { ConfigError } from "../host/config-error.ts";

/** A "provider/model" string, `{ id, url, apiKey }` for an OpenAI-compatible server, or an AI SDK model. */
export type AgentModel = MastraModelConfig;

export interface ResolvedModel {
  config: AgentModel;
  /** What it is booked and priced as. */
  name: string;
}

export const NO_MODEL =
  "No model is set for agents. Set AGENT_MODEL to a provider/model, with that provider's key, or to a model's name with AGENT_BASE_URL for an OpenAI-compatible server.";

function nameOf(config: unknown): string {
  if (!isRecord(config)) return String(config);
  if (typeof config.id === "string") return config.id;
  const provider = String(config.providerId ?? config.provider).split(".")[0];
  return `${provider}/${config.modelId}`;
}

/** Throws a `ConfigError` that says what to set. A model of the agent's own is never sent AGENT_API_KEY. */
export function resolveModel({ model, baseUrl, apiKey }: ModelSettings, own?: AgentModel): ResolvedModel {
  if (own) return { config: own, name: nameOf(own) };
  if (!model) throw new ConfigError(NO_MODEL);
  // The server is sent the name whole, as some have a slash in it.
  if (baseUrl)
    return { name: model, config: { providerId: "compatible", modelId: model, url: baseUrl, apiKey } };
  return { name: model, config: { id: model as `${string}/${string}`, apiKey } };
}

export function loadMastra(): Promise<
  [typeof import("@mastra/core/agent"), typeof import("@mastra/core/logger")]
> {
  process.env.MASTRA_TELEMETRY_DISABLED = "1";
  // Otherwise its model router may fetch a fresh list of providers.
  process.env.MASTRA_AUTO_REFRESH_PROVIDERS ??= "false";
  return Promise.all([import("@mastra/core/agent"), import("@mastra/core/logger")]);
}

export interface MastraAgentOptions {
  name: string;
  instructions: string;
  model: ResolvedModel;
  tools?: ToolsInput;
}

/**
 * A Mastra agent that logs nothing, reports nothing and retries nothing. The first call loads Mastra.
 * Pass what it throws through `modelFault`, as a provider's error may quote a key.
 *
 * @example
 * const caller = await mastraAgent({ name: "caller", instructions, model: resolveModel(settings.models) });
 */
export async function mastraAgent({ name, instructions, model, tools }: MastraAgentOptions): Promise<Agent> {
  const [{ Agent }, { noopLogger }] = await loadMastra();
  const made = new Agent({
    id: name,
    name,
    instructions,
    model: model.config,
    ...(tools && { tools }),
    maxRetries: 0,
    // These would ask again after a rate limit, whatever `maxRetries` says.
    errorProcessorDefaults: false,
  });
  made.__setLogger(noopLogger);
  return made;
}
