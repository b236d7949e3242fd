import type { ToolsInput } from "@mastra/core/agent";
import type { Briefing } from "./briefing.ts";

/**
 * A state's tools for a Mastra agent. None has an `execute`: Mastra would turn away an unknown tool or bad
 * arguments by itself, unjournalled, and go on under instructions that the step has outdated. It hands each
 * call back, for `callTool`.
 */
export async function mastraTools({ tools }: Briefing): Promise<ToolsInput> {
  const { createTool } = await import("@mastra/core/tools");
  return Object.fromEntries(
    tools.map(({ name, description, parameters }) => [
      name,
      createTool({ id: name, description, inputSchema: parameters }),
    ]),
  );
}
