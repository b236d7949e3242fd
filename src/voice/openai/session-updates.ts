import type { RealtimeClientEvent, RealtimeSessionCreateRequest } from "openai/resources/realtime/realtime";
import { type Briefing, VoiceError } from "../../call/voice-model.ts";
import { sameJson } from "../../core/digest.ts";
import type { Clock } from "../../host/clock.ts";
import { withDeadline } from "../../host/deadline.ts";
import { describe, type Problem, type ServerEvent } from "./events.ts";
import {
  inputConfig,
  type Listening,
  listeningFor,
  type OpenAiSettings,
  openingConfig,
  type Swap,
  swapConfig,
} from "./session-config.ts";

export const CONFIRM_LIMIT_MS = 5_000;

type Confirmed = Extract<ServerEvent, { type: "session.updated" }>["session"];

interface Setup extends Listening {
  swap: Swap;
}

interface PendingUpdate extends PromiseWithResolvers<void> {
  eventId: string;
  setup: Setup;
  /** It stays pending for a moment more, in which the rest of that read is handled. */
  confirmed?: true;
}

function hearsAlike(next: Listening, before: Listening | undefined): boolean {
  return next.pauseMs === before?.pauseMs && next.hint === before.hint;
}

function sameInput(next: Listening, before: Listening): boolean {
  return hearsAlike(next, before) && next.early === before.early;
}

function isSame(next: Setup, before: Setup | undefined): boolean {
  if (next.swap.instructions !== before?.swap.instructions) return false;
  return sameInput(next, before) && sameJson(next.swap.tools, before.swap.tools);
}

/** Whether a confirmation is of this change. That of an earlier request, such as a probe, may still be on its way. */
function shows({ instructions, tools, audio }: Confirmed, next: Setup, before: Setup | undefined): boolean {
  if (instructions !== next.swap.instructions) return false;
  if (!before || instructions !== before.swap.instructions) return true;
  // The service may echo tools in a form of its own, so only the very tools of before are held against it.
  if (sameJson(tools, before.swap.tools) && !sameJson(tools, next.swap.tools)) return false;
  const { turn_detection, transcription } = audio?.input ?? {};
  return (
    (next.pauseMs === before.pauseMs || turn_detection?.silence_duration_ms === next.pauseMs) &&
    (next.hint === before.hint || (transcription?.languages?.[0] ?? transcription?.language) === next.hint)
  );
}

/** Swaps a session's instructions, tools and way of listening, and sees that the service confirms each swap. */
export class SessionUpdates {
  readonly #settings: OpenAiSettings;
  readonly #send: (event: RealtimeClientEvent) => string;
  readonly #clock: Clock;
  /** Is called at once on a refusal, so that nothing which follows it in the same read is played. */
  readonly #failSession: (error: Error) => void;
  #applied: Setup | undefined;
  #pending: PendingUpdate | undefined;
  #settled: Promise<void> | undefined;
  #repliesUnasked = false;

  constructor(
    settings: OpenAiSettings,
    send: (event: RealtimeClientEvent) => string,
    clock: Clock,
    failSession: (error: Error) => void,
  ) {
    this.#settings = settings;
    this.#send = send;
    this.#clock = clock;
    this.#failSession = failSession;
  }

  /** Until a change is confirmed, either pause may be in force. */
  get pauseMs(): number {
    return Math.max(this.#applied?.pauseMs ?? 0, this.#pending?.setup.pauseMs ?? 0);
  }

  /** By the service's own word, voice detection starts a response at the end of a turn. */
  get repliesUnasked(): boolean {
    return this.#repliesUnasked;
  }

  /** What a response must bring with it, as the session may not have it yet. */
  get unconfirmed(): Swap | undefined {
    return this.#pending?.setup.swap;
  }

  /**
   * Resolves when a reply may be asked for. A response can carry its own instructions and tools, so only a
   * change of pause or language is waited for.
   */
  async apply(briefing: Briefing): Promise<void> {
    // Confirmations are told apart by content, which is sure only while one is owed at a time.
    if (this.#pending) await this.#settled;
    const setup = {
      swap: swapConfig(briefing),
      ...listeningFor(this.#settings, briefing.view, this.#applied),
    };
    // Each update voids the provider's prompt cache from the point of change.
    if (isSame(setup, this.#applied)) return;
    const mustWait = !hearsAlike(setup, this.#applied);
    const audio = this.#audioFor(setup);
    this.#settled = this.#request(setup, { type: "realtime", ...audio, ...setup.swap });
    if (mustWait) await this.#settled;
    else this.#settled.catch(this.#failSession);
  }

  /** The confirmation does not echo the request's id, so it is matched by content. */
  take({ session }: { session: Confirmed }): void {
    this.#repliesUnasked = session.audio?.input?.turn_detection?.create_response === true;
    if (!this.#pending || !shows(session, this.#pending.setup, this.#applied)) return;
    this.#pending.confirmed = true;
    const { input, output } = session.audio ?? {};
    if ([input, output].every((side) => side?.format?.type === "audio/pcmu")) this.#pending.resolve();
    else this.#failSession(new VoiceError("OpenAI did not take audio/pcmu for both directions.", "give_up"));
  }

  /** False when the error is about something else. */
  takeError(problem: Problem): boolean {
    const pending = this.#pending;
    // An error that names no event is put down to the update, until that is confirmed.
    if (!pending || (problem.event_id ? problem.event_id !== pending.eventId : pending.confirmed))
      return false;
    // The service's own trouble says nothing of our settings, and may date from when the connection was a spare.
    const passing = problem.type === "server_error" || problem.code === "session_expired";
    const remedy = passing ? "reconnect" : "give_up";
    this.#failSession(new VoiceError(`OpenAI refused the session (${describe(problem)}).`, remedy));
    return true;
  }

  fail(error: Error): void {
    this.#pending?.reject(error);
  }

  async #request(setup: Setup, session: RealtimeSessionCreateRequest): Promise<void> {
    const eventId = this.#send({ type: "session.update", session });
    const update = { eventId, setup, ...Promise.withResolvers<void>() };
    this.#pending = update;
    try {
      await withDeadline(
        this.#clock,
        CONFIRM_LIMIT_MS,
        "OpenAI's confirmation of the session",
        update.promise,
      );
      this.#applied = setup;
    } finally {
      this.#pending = undefined;
    }
  }

  #audioFor(next: Listening): Partial<RealtimeSessionCreateRequest> | undefined {
    const before = this.#applied;
    if (!before) return openingConfig(this.#settings, next);
    return sameInput(next, before) ? undefined : { audio: { input: inputConfig(this.#settings, next) } };
  }
}
