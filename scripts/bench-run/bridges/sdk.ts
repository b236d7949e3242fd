import { setTracingDisabled } from "@openai/agents";
import { RealtimeAgent, RealtimeSession, tool } from "@openai/agents/realtime";
import { TwilioRealtimeTransportLayer } from "@openai/agents-extensions";
import pg from "pg";
import { z } from "zod";
import { API_KEY, BARE_COMMIT, BARE_TABLE, INSTRUCTIONS, order, PAUSE_MS, PERSONA } from "./contract.ts";
import { servePlainly } from "./plain-server.ts";

const { modelUrl, databaseUrl, commits } = order();
setTracingDisabled(true);

// One connection and no pool or deadline, so that the commit is the least that one can be.
const db = commits ? new pg.Client(databaseUrl) : undefined;
await db?.connect();
await db?.query(BARE_TABLE);

// The same two states as Ringfence's flow, kept in memory.
servePlainly(async (phone) => {
  let state: keyof typeof INSTRUCTIONS = "first";
  const takeAction = tool({
    name: "take_action",
    description: "Do what the caller asked for.",
    parameters: z.object({ action: z.enum(["NEXT"]) }),
    async execute() {
      state = state === "first" ? "second" : "first";
      if (db) await db.query(BARE_COMMIT);
      await session.updateAgent(agent());
      return { success: true, state, availableActions: ["NEXT"] };
    },
  });
  const agent = (): RealtimeAgent =>
    new RealtimeAgent({
      name: state,
      instructions: `${PERSONA}\n${INSTRUCTIONS[state]}`,
      tools: [takeAction],
    });
  const transport = new TwilioRealtimeTransportLayer({ twilioWebSocket: phone });
  const session: RealtimeSession = new RealtimeSession(agent(), {
    transport,
    tracingDisabled: true,
    config: { audio: { input: { turnDetection: { type: "server_vad", silenceDurationMs: PAUSE_MS } } } },
  });
  session.on("error", (error) => console.error(error));
  await session.connect({ apiKey: API_KEY, url: modelUrl });
  transport.sendEvent({ type: "response.create" });
});
