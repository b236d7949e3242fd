type Event = { type: string } & Record<string, unknown>;
type Item = { id: string } & Record<string, unknown>;

export const CALLER_WORDS = "Could you tell me about that?";
export const MODEL_WORDS: readonly string[] = "Of course, here is what I found.".split(/(?= )/);

const USAGE = {
  total_tokens: 960,
  input_tokens: 900,
  output_tokens: 60,
  input_token_details: { text_tokens: 600, audio_tokens: 300, cached_tokens: 0 },
  output_token_details: { text_tokens: 20, audio_tokens: 40 },
};

let made = 0;

export function newId(prefix: string): string {
  return `${prefix}_${String(++made).padStart(21, "0")}`;
}

export function written(events: readonly Event[]): string[] {
  return events.map(({ type, ...rest }) => JSON.stringify({ type, event_id: newId("event"), ...rest }));
}

export function itemAdded(item: Item): Event[] {
  return ["added", "done"].map((stage) => ({ type: `conversation.item.${stage}`, item }));
}

export function callerItem(id: string): Item {
  const content = [{ type: "input_audio", transcript: CALLER_WORDS }];
  return { id, type: "message", role: "user", status: "completed", content };
}

export function turnEnded(item_id: string, audio_end_ms: number): Event[] {
  return [
    { type: "input_audio_buffer.speech_stopped", item_id, audio_end_ms },
    { type: "input_audio_buffer.committed", item_id },
    ...itemAdded(callerItem(item_id)),
  ];
}

export function transcribed(item_id: string): Event {
  const type = "conversation.item.input_audio_transcription.completed";
  return {
    type,
    item_id,
    content_index: 0,
    transcript: CALLER_WORDS,
    usage: { type: "duration", seconds: 2 },
  };
}

/** The events of one response, in the service's order. */
export class ResponseEvents {
  readonly #id = newId("resp");
  readonly #place = { response_id: this.#id, item_id: newId("item"), output_index: 0 };
  readonly #part = { ...this.#place, content_index: 0 };
  readonly #deltaFields = JSON.stringify(this.#part).slice(1, -1);

  created(metadata?: object): Event {
    return { type: "response.created", response: { ...this.#resource("in_progress", []), metadata } };
  }

  toolCall(name: string, args: object): Event[] {
    const [call_id, text] = [newId("call"), JSON.stringify(args)];
    const item = { id: this.#place.item_id, type: "function_call", name, call_id, arguments: text };
    return [
      ...this.#began({ ...item, arguments: "" }),
      { type: "response.function_call_arguments.delta", ...this.#place, call_id, delta: text },
      { type: "response.function_call_arguments.done", ...this.#place, call_id, name, arguments: text },
      ...this.#ended(item),
    ];
  }

  speechBegan(): Event[] {
    return [
      ...this.#began(this.#message([])),
      { type: "response.content_part.added", ...this.#part, part: { type: "audio", transcript: "" } },
    ];
  }

  delta(kind: "output_audio" | "output_audio_transcript", delta: string): string {
    return `{"type":"response.${kind}.delta","event_id":"${newId("event")}",${this.#deltaFields},"delta":"${delta}"}`;
  }

  speechEnded(): Event[] {
    const transcript = MODEL_WORDS.join("");
    return [
      { type: "response.output_audio.done", ...this.#part },
      { type: "response.output_audio_transcript.done", ...this.#part, transcript },
      { type: "response.content_part.done", ...this.#part, part: { type: "audio", transcript } },
      ...this.#ended(this.#message([{ type: "output_audio", transcript }])),
    ];
  }

  #message(content: object[]): Item {
    return { id: this.#place.item_id, type: "message", role: "assistant", content };
  }

  #began(begun: Item): Event[] {
    const item = { ...begun, status: "in_progress" };
    return [
      { type: "response.output_item.added", response_id: this.#id, output_index: 0, item },
      { type: "conversation.item.added", item },
    ];
  }

  #ended(whole: Item): Event[] {
    const item = { ...whole, status: "completed" };
    return [
      { type: "conversation.item.done", item },
      { type: "response.output_item.done", response_id: this.#id, output_index: 0, item },
      { type: "response.done", response: { ...this.#resource("completed", [item]), usage: USAGE } },
    ];
  }

  #resource(status: string, output: Item[]): object {
    return { object: "realtime.response", id: this.#id, status, output };
  }
}
