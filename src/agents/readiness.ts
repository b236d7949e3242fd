import type { Flow } from "../core/flow.ts";
import type { ModelSettings } from "../core/text-model.ts";
import { loadMastra } from "./model.ts";

/** The names of a flow's effects that ask a model, or that ask the one in AGENT_MODEL. */
export function agentsIn({ effects }: Flow, which?: "default_model"): string[] {
  return [...effects].flatMap(([name, it]) => {
    const all = "steps" in it ? it.steps.map(({ run }) => run) : [it];
    return all.some(({ asks }) => asks && (!which || asks === which)) ? name : [];
  });
}

/** Loading Mastra blocks the thread, which every live call would hear, so a server does it as it starts. */
export async function warmAgents(flows: readonly Flow[], settings: ModelSettings): Promise<void> {
  const canAsk = (flow: Flow): boolean =>
    agentsIn(flow).length > (settings.model ? 0 : agentsIn(flow, "default_model").length);
  if (flows.some(canAsk)) await loadMastra();
}
