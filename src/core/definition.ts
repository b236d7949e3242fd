import type { Outcomes } from "./effect.ts";
import type { Decision, TransferOutcome } from "./input.ts";
import type { RepairName } from "./repair.ts";
import type { Params, ParamValues } from "./values/value.ts";

/** Something a caller can ask for. It reaches the machine as `{ type: NAME, ...params }`. */
export interface ActionDefinition<TEffect extends string = string> {
  /** Tells the model when to take it. */
  description?: string;
  params?: Params;
  /**
   * What a caller says to ask for it, for the local engine. Defaults to its name.
   * "yes", "no" and "goodbye" each bring their everyday variants.
   */
  phrases?: readonly string[];
  /** The key that takes it. If it has params, they are then keyed in one after another. */
  key?: "0" | "1" | "2" | "3" | "4" | "5" | "6" | "7" | "8" | "9" | "*";
  /**
   * Accepted only once the state's `mustHear` text has played, and the caller has then pressed the key or
   * said a plain yes. Each effect that it lists starts only by spending it, and only while the values that
   * were read back are unchanged.
   */
  consent?: true | { effects: readonly TEffect[] };
}

/** What a state means for the conversation. Every text may hold `{field}` or `{field:money}`. */
export interface StateMeta<
  TField extends string = string,
  TTool extends string = string,
  TForm extends string = string,
  TRequest extends string = string,
> {
  /** What the model should do here. A parent's instructions come first. */
  instructions?: string;
  /** Spoken word for word on entry, in place of a reply from the model. */
  say?: string;
  /** `say` counts only once the carrier has played all of it. If it is cut off, it resumes. */
  mustHear?: boolean;
  /** On entry the model loses the conversation so far, and knows only what is revealed. */
  forget?: boolean;
  /** It has no `onError` on purpose: if its effect fails, the run is to be parked for an operator. */
  parksOnError?: boolean;
  /** No new call is meant to reach it, as when a setting is off, so checks and coverage leave it out. */
  unused?: boolean;
  /** In a flow with no call, a run that ends in this final state has failed, for this reason. */
  fails?: string;
  /** A suggested question: a model may reword it, and the local engine says it as it is. */
  prompt?: string;
  /** The context fields that the model may see. */
  reveal?: readonly TField[];
  /** The look-ups that the model may call. */
  tools?: readonly TTool[];
  /** How long a pause ends the caller's turn, from 200 to 5,000 ms. Raise it where they read something out. */
  pauseMs?: number;
  /** The state asks for whatever this form lacks, and then takes its `onDone`. */
  form?: TForm;
  /** Fields of that form that are asked for by a state of your own beside this one, which must lead back here. */
  askIn?: Readonly<Record<string, string>>;
  /** The state serves the flow's `requests`, and takes its `onDone` when the caller wants nothing more. */
  agenda?: true;
  /** Forms and requests whose values are taken here, and kept until their own state is reached. */
  hold?: readonly (TForm | TRequest)[];
  /** The state waits for `operator.approved` or `operator.denied`, with the caller on the line or not. */
  approval?: {
    title: string;
    /** The context fields that the operator is shown. A decision is bound to their values. */
    show?: readonly TField[];
    /** Fields that a model wrote. Each is shown once it is set, and marked as a model's words. */
    modelWords?: readonly TField[];
    /** What an operator must hold to decide. Defaults to "approve". */
    permission?: string;
  };
}

export interface TransitionMeta {
  /** The reason given when this transition's guard refuses an action. */
  refusal?: string;
}

export interface Queryable {
  /** Runs one statement with `$1`-style parameters, and gives its rows. */
  query<Row = Record<string, unknown>>(sql: string, params?: readonly unknown[]): Promise<Row[]>;
}

export interface FlowDatabase extends Queryable {
  /** Commits when `work` returns, and rolls back when it throws. Query through `tx` alone inside it. */
  transaction<T>(work: (tx: Queryable) => Promise<T>): Promise<T>;
}

export interface LookupScope<TParams = Record<string, unknown>> {
  params: TParams;
  /** Postgres refuses writes through this handle. */
  db: Queryable;
  signal: AbortSignal;
  /** Milliseconds since the Unix epoch. */
  now: number;
}

export interface Lookup<TContext = never, TResult = unknown> {
  description: string;
  params?: Params;
  phrases?: readonly string[];
  run: (context: TContext, scope: LookupScope<never>) => TResult | Promise<TResult>;
  outcomes?: Outcomes<never, unknown>;
}

/**
 * A read-only tool that a state can offer. It takes the caller's identity from the context, never from the model.
 *
 * @example
 * const getBookings = lookup({
 *   description: "The caller's bookings",
 *   run: (context: { callerId: string }, { db }) =>
 *     db.query("select day from bookings where caller_id = $1", [context.callerId]),
 * });
 */
export function lookup<
  TContext,
  TParams extends Params = Record<never, never>,
  TResult = unknown,
>(definition: {
  description: string;
  params?: TParams;
  /** What a caller says to ask for it, for the local engine. Defaults to its name without "get". */
  phrases?: readonly string[];
  run: (context: TContext, scope: LookupScope<ParamValues<TParams>>) => TResult | Promise<TResult>;
  /** For one that gives offers. A function gets the params. */
  outcomes?: Outcomes<ParamValues<NoInfer<TParams>>, NoInfer<TResult>>;
}): Lookup<TContext, TResult> {
  return definition;
}

/** The part of a tool from Mastra's `createTool` that a look-up needs. */
export interface MastraTool {
  id: string;
  description: string;
  inputSchema?: unknown;
  execute?: (input: never, context: never) => unknown;
}

export const SAY = "ringfence.say";

export interface SayAction {
  type: typeof SAY;
  params: { text: string };
}

/**
 * A machine action that has `text` spoken word for word, before whatever the next state says.
 *
 * @example on: { VERIFY: { actions: say("That is not right.") } }
 */
export function say(text: string): SayAction {
  return { type: SAY, params: { text } };
}

/** Events that the call itself, or an operator, sends to a machine. */
export type CallEvent<TContext = unknown> =
  /** The state's opening words have played, or the caller has cut off words that are not `mustHear`. */
  | { type: "call.spoken" }
  | { [TName in RepairName]: { type: TName } }[RepairName]
  | { [TOutcome in TransferOutcome]: { type: `call.transfer.${TOutcome}`; target: string } }[TransferOutcome]
  /** A placed call has reached a voicemail, whose greeting is over. */
  | { type: "call.voicemail" }
  /** An effect needs a secret that went with the server which held it. Without this event, `onError` is told. */
  | { type: "call.secret_lost" }
  /** The caller has just been verified, and their last call ended in `state` before its flow did. */
  | { type: "call.rang_back"; runId: string; state: string; context: TContext; live: boolean }
  | { [TName in Decision]: { type: `operator.${TName}`; operator: string; note: string } }[Decision]
  /** A form cannot get a field from the caller, or its offers cannot be looked up. */
  | { type: "form.stuck" }
  /** An offer that a form holds has run out. */
  | { type: "offer.expired" }
  /** The call is over. A flow that takes this event keeps its timers, as does one that waits for an operator or a child. */
  | { type: "call.ended"; cause: string };
