import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import type { View } from "../core/view.ts";
import type { Cancel, Clock } from "../host/clock.ts";
import type { Log } from "../host/log.ts";
import { Recent } from "../host/recent.ts";
import type { Run } from "../runtime/run.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { type CallActivity, type CallEvent, HIDDEN } from "./call-event.ts";
import type { Line, LineListener } from "./carrier.ts";
import { Conversation } from "./conversation.ts";
import { Hearing } from "./hearing.ts";
import { KeyBuffer } from "./key-buffer.ts";
import { Patience } from "./patience.ts";
import { Speaking } from "./speaking.ts";
import { STOCK_LINES } from "./stock-lines.ts";
import { Voice } from "./voice.ts";
import type { Speaker, VoiceListener, VoiceModel } from "./voice-model.ts";

const MAX_EARLY_INPUTS = 1_000;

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
  readonly #hearing: Hearing;
  readonly #keys: KeyBuffer;
  readonly #voice: Voice;
  readonly #patience: Patience;
  readonly #ended = Promise.withResolvers<string>();
  /** What the line sent while the run was being stored. */
  readonly #early: (() => void)[] = [];
  /** Whether each recent spoken turn could hold a secret. */
  readonly #secretTurns = new Recent<string, boolean>(16);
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
    const voiceListener = this.#voiceListener();
    this.#voice = new Voice({ models, log, emit, listener: voiceListener });
    this.#hearing = new Hearing(clock, () => this.#voice.session, voiceListener.speechEnded);
    this.#keys = new KeyBuffer(clock, wake);
    this.#patience = new Patience(clock, () => this.#joined?.conversation, wake);
    this.listener = this.#lineListener();
    this.finished = this.#live();
  }

  end(cause: string): void {
    if (this.#over) return;
    this.#over = true;
    for (const part of [this.#speaking, this.#voice, this.#patience]) part.close();
    this.#hearing.speechEnded();
    this.#keys.clear();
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
    const parts = { voice: this.#voice, speaking: this.#speaking, hearing: this.#hearing, keys: this.#keys };
    const conversation = new Conversation({ run, emit: this.#emit, ...parts }, first.input.correlationId);
    this.#joined = { run, conversation };
    log.info({ runId: run.id }, "Call started.");
    this.#emit({ type: "started", runId: run.id });

    let shown: View | undefined;
    const onStep = ({ commands }: typeof first): void => {
      if (this.#over) return;
      for (const command of commands) if (command.kind === "say") conversation.queueLine(command.text);
      if (run.view !== shown) this.#emit(stateEvent(run.view));
      shown = run.view;
      this.#wake();
    };
    onStep(first);
    run.subscribe(onStep);
    for (const input of this.#early.splice(0)) input();
  }

  async #converse(): Promise<void> {
    while (this.#joined && !this.#over) {
      const { run, conversation } = this.#joined;
      const move = conversation.next();
      if (move === "hang_up") return this.end(conversation.endCause);
      this.#patience.watch(
        move === "wait" && conversation.rest === "listening" && run.view.actions.length > 0,
      );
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

  /** Runs a caller's input once there is a conversation that takes it. */
  #caller(input: (conversation: Conversation, view: View) => void): void {
    if (this.#over) return;
    if (!this.#joined) {
      if (this.#early.length < MAX_EARLY_INPUTS) this.#early.push(() => this.#caller(input));
    } else if (this.#joined.conversation.listens) {
      input(this.#joined.conversation, this.#joined.run.view);
    }
  }

  #callerBegan(conversation: Conversation): void {
    this.#patience.callerSpoke();
    conversation.callerBegan();
    this.#wake();
  }

  #lineListener(): LineListener {
    return {
      audio: (payload) => this.#caller((_, view) => view.secret === "keyed" || this.#hearing.audio(payload)),
      key: (key) => this.#caller((conversation) => this.#keys.press(key) && this.#callerBegan(conversation)),
      text: (text) =>
        this.#caller((conversation, view) => {
          this.#emit({ type: "transcript", from: "caller", via: "text", text: view.secret ? HIDDEN : text });
          this.#callerBegan(conversation);
          if (view.secret === "keyed") conversation.askAgain();
          else conversation.callerFinished(text);
        }),
      mark: (name) => this.#speaking.playback.markEchoed(name),
      ended: (cause) => this.end(cause),
    };
  }

  #voiceListener(): VoiceListener {
    return {
      speechStarted: (turnId) =>
        this.#caller((conversation, view) => {
          this.#secretTurns.set(turnId, view.secret !== undefined);
          this.#hearing.speechStarted();
          this.#callerBegan(conversation);
        }),
      speechEnded: () => {
        if (!this.#hearing.callerSpeaking) return;
        this.#hearing.speechEnded();
        this.#joined?.conversation.callerFinished();
        this.#wake();
      },
      transcript: (turnId, text) => {
        const hidden = this.#secretTurns.get(turnId) !== false;
        if (text.trim())
          this.#emit({ type: "transcript", from: "caller", via: "speech", text: hidden ? HIDDEN : text });
      },
      failed: () => {
        this.#hearing.speechEnded();
        this.#joined?.conversation.askAgain();
        this.#wake();
      },
    };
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
