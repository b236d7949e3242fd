import type { Spend } from "../core/text-model.ts";
import type { Briefing } from "../membrane/briefing.ts";
import { mastraTools } from "../membrane/mastra-tools.ts";
import { type Answer, ask, type Turn } from "./ask.ts";
import type { AgentModel } from "./model.ts";

/** One reply of a Mastra agent that has a state's instructions and tools. Only `step` judges what it asks for. */
export async function askBriefed(
  briefing: Briefing,
  turns: readonly Turn[],
  scope: Parameters<typeof ask>[1],
  model?: AgentModel,
): Promise<{ value: Answer; spent: Spend }> {
  const { instructions } = briefing;
  const read = (value: Answer): { value: Answer } => ({ value });
  return ask({ instructions, turns, mastraTools: await mastraTools(briefing), read, model, tries: 1 }, scope);
}
