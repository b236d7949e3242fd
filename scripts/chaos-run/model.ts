import { z } from "zod";
import { RealtimeEmulator } from "../../src/testing/index.ts";
import type { Output, Turn } from "../../src/testing/realtime/types.ts";
import { demodulate, modulate } from "./modem.ts";

/** A named group becomes the action's param. */
const UNDERSTOOD: [state: RegExp, words: RegExp, action: string][] = [
  [/awaitingId/, /(?<id>\d{6})/, "SUBMIT_ID"],
  [/selectingAccount/, /(?<account>checking|savings)/, "SELECT_ACCOUNT"],
  [/enteringAmount/, /(?<amount>[\d.]+) dollars/, "SUBMIT_AMOUNT"],
  [/confirming/, /^yes$/, "CONFIRM"],
  [/terms/, /^yes$/, "ACCEPT_TERMS"],
  [/terms/, /^no$/, "CANCEL"],
  [/transferred|anythingElse/, /^goodbye$/, "COMPLETE"],
];

/** Takes the action that the caller's words ask for, or else puts the step's question. It remembers nothing. */
function respond({ instructions, items }: Turn): Output[] {
  const [, state = ""] = /# Current step: (\S+)/.exec(instructions) ?? [];
  const last = items.findLast(({ kind }) => kind !== "system");
  for (const [where, words, action] of UNDERSTOOD) {
    const match = last?.kind === "caller" && where.test(state) && words.exec(last.text);
    if (match) return [{ call: "take_action", args: { action, params: { ...match.groups } } }];
  }
  const [, prompt = "I see."] = /Put this to the caller[^"]*"(.+)"/.exec(instructions) ?? [];
  return [{ say: prompt }];
}

export function startModel(): Promise<RealtimeEmulator> {
  return RealtimeEmulator.start({
    respond,
    voice: modulate,
    transcribe: (audio) => demodulate(audio).join(" "),
  });
}

const toolResult = z.object({
  item: z.object({ type: z.literal("function_call_output"), call_id: z.string(), output: z.string() }),
});

/** The ids of the tool calls that were answered with `success: true`. */
export function acknowledgedCalls({ sessions }: RealtimeEmulator): string[] {
  // From the events, since the conversation's items are deleted once a caller has signed in.
  return sessions
    .flatMap(({ received }) => received)
    .flatMap((event) => toolResult.safeParse(event).data?.item ?? [])
    .filter(({ output }) => JSON.parse(output).success === true)
    .map(({ call_id }) => call_id);
}
