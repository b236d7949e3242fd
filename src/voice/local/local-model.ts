import { randomUUID } from "node:crypto";
import { BYTES_PER_MS } from "../../audio/g711.ts";
import type {
  Briefing,
  Message,
  ReplyListener,
  Speaker,
  ToolCall,
  ToolResult,
  VoiceListener,
  VoiceModel,
  VoiceSession,
} from "../../call/voice-model.ts";
import { messageOf } from "../../core/errors.ts";
import type { Locale } from "../../core/language.ts";
import type { View } from "../../core/view.ts";
import type { Log } from "../../host/log.ts";
import { pauseOf } from "../pause.ts";
import { type Decision, Dialogue } from "./dialogue.ts";
import type { LocalSpeech, Recognition } from "./speech/local-speech.ts";
import { TurnDetector, USUAL_PAUSE_MS } from "./speech/turn-detector.ts";

/** What the local engine was made to hear and speak. */
export const LOCAL_LOCALES: readonly Locale[] = ["en"];

const MAX_UNANSWERED_BYTES = 20_000 * BYTES_PER_MS;
const UNHEARD: Recognition = { text: "", sure: false };

type Speech = Pick<LocalSpeech, "recognise" | "synthesise">;
type Recognise = Speech["recognise"];

export function localSpeaker(speech: Speech): Speaker {
  return {
    async *speak(text, _signal, { locale } = {}) {
      yield await speech.synthesise(text, locale);
    },
  };
}

/** A voice model that needs no key: recognition narrowed by the state's view, and then the same two tools. */
export function localModel(speech: Speech, speaker: Speaker, log: Log): VoiceModel {
  // An overloaded recogniser must not end the call: the caller can try again, or use the keypad.
  const recogniser =
    (callLog: Log): Recognise =>
    (audio, expected) =>
      speech.recognise(audio, expected).catch((error: unknown) => {
        callLog.error({ error: messageOf(error) }, "Local recognition failed.");
        return { text: "(not recognised)", sure: false };
      });
  return {
    name: "local",
    locales: LOCAL_LOCALES,
    open: async ({ view }, listener) =>
      new LocalSession(view, listener, await TurnDetector.create(), recogniser(listener.log ?? log), speaker),
  };
}

class LocalSession implements VoiceSession {
  readonly #listener: VoiceListener;
  readonly #turns: TurnDetector;
  readonly #transcribe: Recognise;
  readonly #speaker: Speaker;
  #view: View;
  #dialogue: Dialogue;
  #turnId = "";
  #heardMs = 0;
  /** What the caller has said or typed since the last reply. */
  #unanswered: Uint8Array | string | undefined;
  /** Its transcription, when that was wanted before any reply. */
  #transcription: Promise<Recognition> | undefined;
  #result: ToolResult | undefined;
  #wasCutOff = false;

  constructor(
    view: View,
    listener: VoiceListener,
    turns: TurnDetector,
    recognise: Recognise,
    speaker: Speaker,
  ) {
    this.#view = view;
    this.#dialogue = new Dialogue(view);
    this.#listener = listener;
    this.#turns = turns;
    this.#transcribe = recognise;
    this.#speaker = speaker;
    turns.endAfter(this.pauseMs);
  }

  get pauseMs(): number {
    return pauseOf(this.#view, USUAL_PAUSE_MS);
  }

  get #understands(): boolean {
    return LOCAL_LOCALES.includes(this.#view.language.locale);
  }

  async brief({ view }: Briefing): Promise<void> {
    if (view.turn !== this.#view.turn) {
      // Words that cut a greeting short answer the question after it. Any others belong to the old question.
      if (!this.#view.awaitsSpoken) this.#unanswered = undefined;
      this.#result = undefined;
    }
    this.#view = view;
    this.#dialogue = new Dialogue(view);
    this.#turns.endAfter(this.pauseMs);
  }

  hear(payload: string): void {
    const audio = Buffer.from(payload, "base64");
    this.#heardMs += audio.length / BYTES_PER_MS;
    for (const event of this.#turns.push(audio)) {
      if (event.type === "started") {
        this.#turnId = randomUUID();
        this.#listener.speechStarted(this.#turnId, this.#heardMs - event.atMs);
      } else {
        // A caller who goes on after a pause, before any reply, is still in the same turn.
        const earlier = this.#unanswered instanceof Uint8Array ? [this.#unanswered] : [];
        this.#unanswered = Buffer.concat([...earlier, event.audio]).subarray(-MAX_UNANSWERED_BYTES);
        // Whether a required text stops depends on the words, and no reply is asked for until it does.
        this.#transcription = this.#view.readBack && this.#recognise(this.#unanswered);
        this.#listener.speechEnded();
      }
    }
  }

  tell(message: Message): void {
    if (message.from === "tool") this.#result = message.output;
    else if (message.from === "caller") this.#unanswered = message.text;
    else if (message.from === "system") this.#wasCutOff = true;
    else if (message.from === "keypad" || message.text === this.#view.say || this.#view.readBack)
      this.#unanswered = this.#result = undefined;
  }

  /** It works from the view alone, so it has nothing to be told, or to lose. */
  recall(): void {}

  forget(): void {}

  disregard(turnId: string): void {
    if (turnId === this.#turnId && typeof this.#unanswered !== "string") this.#unanswered = undefined;
  }

  async reply(listener: ReplyListener, signal: AbortSignal): Promise<ToolCall[]> {
    const decision = await this.#decide(signal);
    if (!decision) return [];
    if ("tool" in decision) {
      const calls = [decision, ...(decision.also ?? [])];
      return calls.map(({ tool, args }) => ({
        id: randomUUID(),
        name: tool,
        arguments: JSON.stringify(args),
      }));
    }
    if (!decision.say) return [];
    const itemId = randomUUID();
    const { locale } = this.#view.language;
    for await (const audio of this.#speaker.speak(decision.say, signal, { locale, log: this.#listener.log }))
      listener.audio(itemId, audio);
    listener.itemDone(itemId, decision.say);
    return [];
  }

  truncate(): void {
    this.#wasCutOff = true;
  }

  close(): void {
    this.#turns.close();
  }

  async #decide(signal: AbortSignal): Promise<Decision | undefined> {
    const said = this.#unanswered;
    const result = this.#result;
    const wasCutOff = this.#wasCutOff;
    this.#result = undefined;
    this.#wasCutOff = false;
    const { awaitsSpoken, actions, readBack } = this.#view;
    if (said === undefined || (awaitsSpoken && actions.length === 0 && !readBack)) {
      return result ? this.#dialogue.report(result) : this.#dialogue.open();
    }
    const heard =
      typeof said === "string"
        ? { text: said, sure: true }
        : await (this.#transcription ?? this.#recognise(said, signal));
    if (signal.aborted) return undefined;
    this.#unanswered = undefined;
    if (typeof said !== "string" && !this.#understands) return { say: this.#view.language.lines.useKeypad };
    // With no reply, the call says again what the noise cut off.
    if (wasCutOff && !heard.text.trim()) return undefined;
    return this.#dialogue.answer(heard);
  }

  async #recognise(audio: Uint8Array, signal?: AbortSignal): Promise<Recognition> {
    const turnId = this.#turnId;
    // English recognition would find English words in any speech, and might find a yes.
    const words = await (this.#understands ? this.#transcribe(audio, this.#dialogue.expected) : UNHEARD);
    // The language may have changed meanwhile.
    const heard = this.#understands ? words : UNHEARD;
    if (!signal?.aborted) this.#listener.transcript(turnId, heard.text, heard.sure);
    return heard;
  }
}
