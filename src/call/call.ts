import { messageOf } from "../core/errors.ts";
import type { Flow } from "../core/flow.ts";
import { type Language, PLAIN_ENGLISH } from "../core/language.ts";
import type { Clock } from "../host/clock.ts";
import { amended, type Log } from "../host/log.ts";
import { VersionError } from "../runtime/errors.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { restartEffects } from "../runtime/takeover.ts";
import { Attachment } from "./attachment.ts";
import type { CallActivity, CallEvent } from "./call-event.ts";
import type { Line, LineListener } from "./carrier.ts";
import { Conversation } from "./conversation.ts";
import type { CallLimits } from "./cost/budget.ts";
import type { Prices } from "./cost/usage.ts";
import { DeadAir } from "./dead-air.ts";
import { endCall } from "./ending.ts";
import { type CallPlan, type Joined, join } from "./join.ts";
import { Screen } from "./screen/screen.ts";
import { Speaking } from "./speaking.ts";
import { Tape } from "./tape/tape.ts";
import { Tether } from "./tether.ts";
import { TurnDelay } from "./turn-delay.ts";
import type { Speaker, VoiceModel } from "./voice-model.ts";
import type { CallWatcher, WatchedCall } from "./watcher.ts";

export interface CallServices {
  runtime: Runtime;
  models: readonly VoiceModel[];
  speaker: Speaker;
  clock: Clock;
  log: Log;
  /** Without them, no usage is booked. */
  prices?: Prices;
  limits?: CallLimits;
  /** A phone number or SIP address, for callers who find no room. */
  overflow?: string | undefined;
  /** Whether this flow's phone calls are recorded. */
  records?(flow: string): boolean;
  watch?(call: WatchedCall): CallWatcher;
}

const MAX_MOVES_IN_ROW = 2_000;

/** One phone call, from its first line in this process to its journalled end. It drives a conversation, and takes it down. */
export class Call {
  /** Resolves when the call is over, or has gone to another node, and that is journalled. */
  readonly finished: Promise<void>;
  readonly listener: LineListener;
  readonly #plan: CallPlan;
  readonly #services: CallServices;
  readonly #emit: (event: CallEvent) => void;
  readonly #tether: Tether;
  readonly #attachment: Attachment;
  readonly #speaking: Speaking;
  readonly #deadAir: DeadAir;
  readonly #screen: Screen | undefined;
  readonly #ended = Promise.withResolvers<string>();
  /** Is told when `lost` turns true. */
  onLost: () => void = () => {};
  #joined: Joined | undefined;
  #conversation: Conversation | undefined;
  #tape: Tape | undefined;
  #watcher: CallWatcher | undefined;
  /** Is used once, as Node reports each further resolving of a promise, at a cost. */
  #endSleep: (() => void) | undefined;
  #doing: "moving" | "waiting" | "transferring" = "moving";
  #activity: CallActivity | undefined;
  /** What to do as soon as nobody is speaking or waiting for a result. */
  #atPause: (() => void) | undefined;
  #over = false;

  constructor(line: Line, plan: CallPlan, services: CallServices, observe: (event: CallEvent) => void) {
    const { clock } = services;
    const log = amended(services.log, (it) => ({ ...this.ids, ...it }));
    const speaker: Speaker = {
      speak: (text, signal, manner) => services.speaker.speak(text, signal, { ...manner, log }),
    };
    this.#plan = plan;
    this.#services = { ...services, log };
    this.#emit = (event) => {
      this.#tether.line.show?.(event);
      observe(event);
    };
    this.#tether = new Tether(line, clock, {
      mark: (name) => this.#speaking.playback.markEchoed(name),
      audioLost: () => this.#speaking.playback.doubt(),
      lost: () => this.#lost(),
      ended: (cause) => this.end(cause),
    });
    this.#screen = line.show && new Screen((event) => this.line.show?.(event));
    this.#attachment = new Attachment(this.#tether, clock, {
      transferring: () => this.transferring,
      end: (cause) => this.end(cause),
      wake: () => this.#wake(),
    });
    const onChange = (): void => {
      if (this.#speaking.playback.playing) this.#show("speaking");
      this.#wake();
    };
    const onWords = (): void => this.#deadAir.restart();
    this.#speaking = new Speaking({
      line: this.#tether,
      speaker,
      clock,
      locale: () => this.#language.locale,
      emit: this.#emit,
      onChange,
      onWords,
    });
    this.#deadAir = new DeadAir(
      clock,
      () => this.#language.lines,
      (text) => {
        void this.#speaking.interject(text).then((spoke) => spoke && this.#conversation?.interjected());
      },
    );
    this.listener = this.#tether.listenTo(line);
    this.finished = this.#live(line);
  }

  /** Set from the `started` event on. */
  get joined(): Pick<Joined, "run" | "past"> | undefined {
    return this.#joined;
  }

  /** For the log. */
  get ids(): { runId?: string; correlationId?: string } {
    const run = this.#joined?.run;
    return { runId: run?.id, correlationId: this.#conversation?.correlationId ?? run?.correlationId };
  }

  get flow(): Flow | undefined {
    return this.#joined?.run.flow ?? this.#plan.flow;
  }

  get #language(): Language {
    return this.#joined?.run.language ?? this.#plan.flow?.language ?? PLAIN_ENGLISH;
  }

  get line(): Line {
    return this.#tether.line;
  }

  /** Its stream has dropped, and it holds no model while it waits for another. */
  get lost(): boolean {
    return this.#tether.lost;
  }

  get transferring(): boolean {
    return this.#doing === "transferring";
  }

  resume(line: Line): LineListener {
    const listener = this.#tether.listenTo(line);
    this.#attachment.owed = "broken";
    this.#deadAir.restart();
    this.#wake();
    return listener;
  }

  /** Closes the stream and leaves the phone call up, so that the carrier brings it to whichever node it finds. */
  handOver(): void {
    // Neither would wait for a stream to come back here, and the next node says what last words are left.
    if (this.transferring || this.#conversation?.ending) this.end("handed_over");
    else this.#tether.drop();
  }

  /** Tells the caller that the server is stopping, and hangs up. */
  leave(): void {
    this.#conversation?.leave("stopping", "server_stopped");
    this.#wake();
  }

  atPause(act: () => void): void {
    this.#atPause = act;
    this.#wake();
  }

  end(cause: string): void {
    if (this.#over) return;
    this.#over = true;
    for (const part of [this.#tether, this.#attachment, this.#speaking, this.#conversation, this.#tape])
      part?.close();
    this.#ended.resolve(cause);
    this.#wake();
  }

  async #live(first: Line): Promise<void> {
    const { log, clock } = this.#services;
    const joining = this.#join(first);
    joining
      .then(() => this.#converse())
      .catch(async (error: unknown) => {
        if (error instanceof VersionError && this.#joined && this.line.mayReturn)
          return this.end("handed_over");
        const why = messageOf(error);
        log.error({ error: this.#joined?.run.withoutValues(why) ?? why }, "The call cannot go on.");
        await this.#apologise();
        this.end("server_error");
      });

    const cause = await this.#ended.promise;
    this.#emit({ type: "ended", cause });
    const conversation = joining.catch(() => {}).then(() => this.#conversation);
    if (cause === "refused" && this.#plan.turnAway) await this.#plan.turnAway(this.line);
    else await endCall({ cause, line: this.line, streaming: this.#tether.streaming, conversation, clock });
    this.#joined?.release();
    await this.#tape?.stored;
    this.#watcher?.ended(cause);
    log.info({ cause }, "Call ended.");
  }

  async #join(line: Line): Promise<void> {
    const { runtime, log, clock, records, watch } = this.#services;
    const since = clock.now();
    this.#show("connecting");
    this.#wake();
    const joined = await join(runtime, line, this.#plan);
    if (joined === "refused") log.warn({}, "Refused a call: it has no run, and no order or room for one.");
    if (typeof joined === "string") return this.end(joined);
    const { run, past } = joined;
    const resumed = past.some(({ input }) => input.kind === "attach") && !this.#plan.forkId;
    this.#joined = joined;
    const { carrier, callId } = line.details;
    this.#watcher = watch?.({ run, carrier, callId, since, resumed });
    log.info({ flow: run.flow.name }, resumed ? "Call taken over." : "Call started.");
    this.#emit({ type: "started", runId: run.id });
    const own = {
      speaking: this.#speaking,
      deadAir: this.#deadAir,
      screen: this.#screen,
      watcher: this.#watcher,
      delay: new TurnDelay(this.#tether, clock, this.#watcher),
      emit: this.#emit,
      wake: () => this.#wake(),
      awaitsVerdict: this.#plan.placed?.awaitsVerdict ?? false,
    };
    const conversation = new Conversation({ ...this.#services, ...own, run, past, resumed });
    joined.stopFollowing();
    this.#conversation = conversation;
    this.#plan.placed?.joined();
    if (resumed) restartEffects(run, past);
    if (this.#over) return conversation.close();
    this.#attachment.follow(run);
    if (this.lost) conversation.reportLost();
    if (line.show ? line.wish?.record : records?.(run.flow.name)) {
      this.#tape = new Tape({
        run,
        clock,
        since,
        resumed,
        callerSpeaking: () => conversation.callerSpeaking,
      });
      this.#tether.taps.push(this.#tape);
    }
    this.#tether.open(this.#tape?.before(conversation.input) ?? conversation.input);
  }

  async #converse(): Promise<void> {
    const conversation = this.#conversation;
    for (let inRow = 0; conversation && !this.#over; ) {
      const move = this.lost
        ? "wait"
        : this.#attachment.owed
          ? () => this.#attachment.renew(conversation, this.#plan.forkId !== undefined)
          : conversation.next();
      // Moves that never wait would starve every other call in the process.
      inRow = move === "wait" ? 0 : inRow + 1;
      if (inRow > MAX_MOVES_IN_ROW)
        throw new Error(`The call made ${MAX_MOVES_IN_ROW} moves without a pause.`);
      if (move === "hang_up") return this.end(conversation.endCause);
      this.#doing = move === "wait" ? "waiting" : move === "transfer" ? "transferring" : "moving";
      const rest = this.lost || move === "transfer" ? "connecting" : conversation.rest;
      const paused =
        move === "wait" && (rest === "listening" || (rest === "thinking" && !conversation.working));
      const act = paused ? this.#atPause : undefined;
      if (act) {
        this.#atPause = undefined;
        act();
        continue;
      }
      conversation.awaitCaller(move === "wait" && rest === "listening");
      this.#show(this.#doing !== "moving" || rest === "speaking" ? rest : "thinking");
      if (move !== "wait") this.#deadAir.moved();
      this.#watchSilence();
      if (move === "transfer") await this.#transfer(conversation);
      else await (move === "wait" ? this.#sleep() : move());
    }
  }

  async #transfer(conversation: Conversation): Promise<void> {
    const cause = await conversation.transfers.transfer(this.line, () => this.#over);
    if (cause) this.end(cause);
    this.#attachment.owed ??= "unnoticed";
  }

  #lost(): boolean {
    if (this.#conversation && !this.#conversation.suspend()) return false;
    this.onLost();
    this.#conversation?.reportLost();
    this.#speaking.interrupt();
    this.#tape?.brokeOff();
    this.#services.log.warn({}, "The stream dropped, and the call waits for another.");
    this.#show("connecting");
    this.#wake();
    return true;
  }

  async #apologise(): Promise<void> {
    if (this.#over) return;
    this.#conversation?.close();
    this.#deadAir.restart();
    await this.#speaking.say(this.#language.lines.broken).catch(() => {});
    while (this.#speaking.playback.playing) await this.#sleep();
  }

  #watchSilence(): void {
    const returned = this.#conversation?.transfers.returned;
    const off = this.#over || this.lost || (this.transferring && !returned);
    if (off || this.#speaking.playback.sounding || this.#conversation?.callerBusy)
      this.#deadAir.watch(undefined);
    else if (this.#doing === "moving" || returned || this.#conversation?.unsureOfAnswer)
      this.#deadAir.watch("owed");
    else if (this.#conversation?.holding) this.#deadAir.watch("holding");
    else this.#deadAir.watch(undefined);
  }

  #wake(): void {
    // A sleeping loop looks for itself, once it knows its next move. Looking sooner would restart the count.
    if (this.#doing !== "waiting" || this.#over) this.#watchSilence();
    this.#endSleep?.();
    this.#endSleep = undefined;
  }

  #sleep(): Promise<void> {
    return new Promise((resolve) => {
      this.#endSleep = resolve;
    });
  }

  #show(activity: CallActivity): void {
    if (activity !== this.#activity && !this.#over) this.#emit({ type: "activity", activity });
    this.#activity = activity;
  }
}
