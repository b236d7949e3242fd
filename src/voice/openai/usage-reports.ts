import { z } from "zod";
import type { Amounts, Meter, Usage } from "../../call/cost/usage.ts";
import { Recent } from "../../host/recent.ts";
import type { ServerEvent } from "./events.ts";
import type { FinishedResponse } from "./pending-reply.ts";
import type { OpenAiSettings } from "./session-config.ts";

const MAX_OPEN = 64;
/** On the real clock. A step is usually stored, and the model told, well within it. */
const STEP_MS = 10;

const count = z.int32().nonnegative();
const split = z.object({ audio_tokens: count.default(0) });
const inTokens = z.object({
  input_tokens: count,
  output_tokens: count,
  input_token_details: split
    .extend({ cached_tokens: count.default(0), cached_tokens_details: split.nullish() })
    .nullish(),
  output_token_details: split.nullish(),
});
const report = z.compile(z.union([inTokens, z.object({ seconds: z.number().min(0).max(86_400) })]));

function amountsIn(tokens: z.infer<typeof inTokens>, kind: Usage["kind"]): Amounts | undefined {
  const input = tokens.input_token_details;
  const audioOut = kind === "transcription" ? 0 : tokens.output_token_details?.audio_tokens;
  const audioCached = input?.cached_tokens ? input.cached_tokens_details?.audio_tokens : 0;
  if (!input || audioOut === undefined || audioCached === undefined) return undefined;
  const textCached = input.cached_tokens - audioCached;
  // Text is what is left, so that reasoning is counted whether or not it is listed under text.
  const amounts = {
    textIn: tokens.input_tokens - input.audio_tokens - textCached,
    textCached,
    textOut: tokens.output_tokens - audioOut,
    audioIn: input.audio_tokens - audioCached,
    audioCached,
    audioOut,
  };
  return Object.values(amounts).every((amount) => amount >= 0) ? amounts : undefined;
}

/** A report that is missing or cannot be read still counts, as work with no price. */
export function readUsage(given: unknown, kind: Usage["kind"], model: string): Usage {
  const { data } = report.safeParse(given);
  const none = { kind, model, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  if (!data || "seconds" in data) return { ...none, amounts: data && { minutes: data.seconds / 60 } };
  return {
    ...none,
    inputTokens: data.input_tokens,
    cachedTokens: data.input_token_details?.cached_tokens ?? 0,
    outputTokens: data.output_tokens,
    amounts: amountsIn(data, kind),
  };
}

/** Pairs the start of each response and spoken turn with the usage that is reported at its end. */
export class UsageReports {
  readonly #settings: OpenAiSettings;
  readonly #meter: Meter;
  readonly #unbooked: FinishedResponse[] = [];
  readonly #open = new Recent<string, ReturnType<Meter>>(MAX_OPEN);
  /** A tool call's cost may wait until its step is done. */
  #mayWait: boolean;

  constructor(settings: OpenAiSettings, meter: Meter, limited = false) {
    this.#settings = settings;
    this.#meter = meter;
    this.#mayWait = !limited;
  }

  take(event: ServerEvent): void {
    const { transcriptionModel } = this.#settings;
    if (event.type === "response.created") this.#open.set(event.response.id, this.#meter());
    else if (event.type === "input_audio_buffer.speech_started") this.#open.set(event.item_id, this.#meter());
    else if (event.type === "response.done") this.#responded(event.response);
    else if (event.type === "conversation.item.input_audio_transcription.completed")
      this.#book(event.item_id, readUsage(event.usage, "transcription", transcriptionModel));
  }

  /** The session has ended. A response that is still reported has no step to wait for. */
  close(): void {
    this.#mayWait = false;
    this.#flush();
  }

  readonly #flush = (): void => {
    for (const { id, usage } of this.#unbooked.splice(0))
      this.#book(id, readUsage(usage, "response", this.#settings.realtimeModel));
  };

  /**
   * The call acts on a response first, so that its cost neither holds the caller up nor ends the call before it.
   * Only a limit needs the cost of a tool call before the next reply is asked for.
   */
  #responded(response: FinishedResponse): void {
    this.#unbooked.push(response);
    const callsTool = response.output.some(({ type }) => type === "function_call");
    if (callsTool && this.#mayWait) setTimeout(this.#flush, STEP_MS);
    else setImmediate(this.#flush);
  }

  #book(id: string, usage: Usage): void {
    this.#open.get(id)?.(usage);
    this.#open.delete(id);
  }
}
