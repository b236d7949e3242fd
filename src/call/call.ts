import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { View } from "../core/view.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import type { Run } from "../runtime/run.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { CallActivity, CallEvent } from "./call-event.ts";
import { CallerInput } from "./caller-input.ts";
import type { Line, LineListener } from "./carrier.ts";
import { Conversation, type ConversationParts } from "./conversation.ts";
import { Hearing } from "./hearing.ts";
import { KeyBuffer } from "./key-buffer.ts";
import { Patience } from "./patience.ts";
import { Speaking } from "./speaking.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import { Voice } from "./voice.ts";
import type { Speaker, VoiceModel } from "./voice-model.ts";

export interface CallServices {
  flow: Flow;
  runtime: Runtime;
  models: readonly VoiceModel[];
  speaker: Speaker;
  clock: Clock;
  log: Log;
}

/** Joins a line to a run and a voice model: it wires the parts together, drives them, and takes them down. */
export class Call {
  /** Resolves when the call is over and its end is journalled. */
  readonly finished: Promise<void>;
  readonly listener: LineListener;
  readonly #line: Line;
  readonly #services: CallServices;
  readonly #emit: (event: CallEvent) => void;
  readonly #speaking: Speaking;
  readonly #input: CallerInput;
  readonly #parts: Omit<ConversationParts, "run">;
  readonly #voice: Voice;
  readonly #patience: Patience;
  readonly #ended = Promise.withResolvers<string>();
  #joined: { run: Run; conversation: Conversation } | undefined;
  #wake: Cancel = () => {};
  #activity: CallActivity | undefined;
  #over = false;

  constructor(line: Line, services: CallServices, observe: (event: CallEvent) => void) {
    const { clock, log, models, speaker } = services;
    const wake = (): void => this.#wake();
    const emit = (event: CallEvent): void => {
      line.show?.(event);
      observe(event);
    };
    this.#line = line;
    this.#services = services;
    this.#emit = emit;
    const onChange = (): void => (this.#speaking.playback.playing ? this.#show("speaking") : wake());
    this.#speaking = new Speaking({ line, speaker, clock, emit, onChange });
    const hearing = new Hearing(
      clock,
      () => this.#voice.session,
      () => input.speechEnded(),
    );
    const keys = new KeyBuffer(clock, wake);
    this.#patience = new Patience(clock, () => this.#joined?.conversation, wake);
    const input: CallerInput = new CallerInput({ hearing, keys, patience: this.#patience, emit, wake });
    this.#input = input;
    this.#voice = new Voice({ models, log, emit, listener: input });
    this.#parts = { voice: this.#voice, speaking: this.#speaking, hearing, keys, emit };
    this.listener = {
      audio: (payload) => input.audio(payload),
      key: (key) => input.key(key),
      text: (text) => input.text(text),
      mark: (name) => this.#speaking.playback.markEchoed(name),
      ended: (cause) => this.end(cause),
    };
    this.finished = this.#live();
  }

  end(cause: string): void {
    if (this.#over) return;
    this.#over = true;
    for (const part of [this.#speaking, this.#voice, this.#patience, this.#input]) part.close();
    this.#ended.resolve(cause);
    this.#wake();
  }

  async #live(): Promise<void> {
    const { log } = this.#services;
    const joining = this.#join();
    joining
      .then(() => this.#converse())
      .catch(async (error: unknown) => {
        log.error({ error: messageOf(error) }, "The call cannot go on.");
        await this.#apologise();
        this.end("server_error");
      });

    const cause = await this.#ended.promise;
    this.#emit({ type: "ended", cause });
    // A second stream for a call must not hang up on the first.
    const lineDown =
      cause === "caller_hung_up" || cause === "duplicate" ? this.#line.close() : this.#line.hangUp();
    await joining.catch(() => {});
    if (this.#joined) {
      const { run, conversation } = this.#joined;
      const envelope = {
        id: "hangup",
        source: "carrier",
        correlationId: conversation.correlationId,
      } as const;
      await run.report({ kind: "hangup", cause, reason: `The call ended: ${cause}.`, ...envelope });
    }
    await lineDown;
    log.info({ runId: this.#joined?.run.id, cause }, "Call ended.");
  }

  async #join(): Promise<void> {
    const { flow, runtime, log } = this.#services;
    this.#show("connecting");
    const started = await runtime.start(flow, this.#line.details);
    if (!started) return this.end("duplicate");
    const { run, first } = started;
    const conversation = new Conversation({ run, ...this.#parts }, first.input.correlationId);
    this.#joined = { run, conversation };
    log.info({ runId: run.id }, "Call started.");
    this.#emit({ type: "started", runId: run.id });

    let shown: View | undefined;
    const onStep = (entry: typeof first): void => {
      if (this.#over) return;
      conversation.stepped(entry.input.source, entry.commands);
      if (run.view !== shown) this.#emit(stateEvent(run.view));
      shown = run.view;
      this.#wake();
    };
    onStep(first);
    run.subscribe(onStep);
    this.#input.open(conversation);
  }

  async #converse(): Promise<void> {
    while (this.#joined && !this.#over) {
      const { conversation } = this.#joined;
      const move = conversation.next();
      if (move === "hang_up") return this.end(conversation.endCause);
      this.#patience.watch(move === "wait" && conversation.rest === "listening");
      this.#show(move === "wait" || conversation.rest === "speaking" ? conversation.rest : "thinking");
      await (move === "wait" ? this.#sleep() : move());
    }
  }

  async #apologise(): Promise<void> {
    if (this.#over) return;
    this.#voice.close();
    await this.#speaking.say(STOCK_LINES.broken).catch(() => {});
    while (this.#speaking.playback.playing) await this.#sleep();
  }

  #sleep(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #show(activity: CallActivity): void {
    if (activity !== this.#activity && !this.#over) this.#emit({ type: "activity", activity });
    this.#activity = activity;
  }
}

function stateEvent({ state, actions, lookups, secret }: View): CallEvent {
  const names = (offers: { name: string }[]): string[] => offers.map(({ name }) => name);
  return {
    type: "state",
    state,
    actions: names(actions),
    tools: names(lookups),
    secret: secret !== undefined,
  };
}
