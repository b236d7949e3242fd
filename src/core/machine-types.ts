import type { EventObject, MachineContext, PromiseActorLogic, StateNodeConfig } from "xstate";
import type { HangUpAction, TransferAction } from "./call-control.ts";
import type { CallEvent, SayAction, StateMeta, TransitionMeta } from "./definition.ts";
import type { Effect } from "./effect.ts";
import type { AGREE, END, EXPIRED, STUCK } from "./forms/actions.ts";
import type { Form } from "./forms/form.ts";
import type { Invariant } from "./invariant.ts";
import type { SetLanguageAction } from "./language-change.ts";
import type { Saga } from "./saga.ts";
import type { ParamValues } from "./values/value.ts";

type ActionEvent<TActions> = {
  [K in keyof TActions & string]: { type: K } & (TActions[K] extends { params: infer P }
    ? ParamValues<P>
    : unknown);
}[keyof TActions & string];

type Shouted<TName> = TName extends `${infer THead}${infer TRest}`
  ? `${THead extends Lowercase<THead> ? Uppercase<THead> : `_${THead}`}${Shouted<TRest>}`
  : "";

/** While `assign()` is being typed, a field that the flow leaves out is still `never`. */
export type OrNone<T> = [T] extends [never] ? Record<never, never> : T;

export type AllActions<TActions, TForms, TRequests> = OrNone<TActions> &
  Record<Shouted<keyof OrNone<TForms> | keyof OrNone<TRequests>>, object>;

export type WithForms<TContext, TForms> = [keyof TForms] extends [never]
  ? TContext
  : TContext & {
      [K in keyof TForms]: TForms[K] extends Pick<Form<infer TValues>, "filled"> ? Partial<TValues> : never;
    };

type ParamName<TActions> = {
  [K in keyof TActions]: TActions[K] extends { params: infer P } ? keyof P : never;
}[keyof TActions];

/**
 * Most call events reach only a machine that names them. Their `never` fields let any other machine rule out
 * `call.spoken` and `call.ended`, and then read an action's params.
 */
type CallEvents<TContext, TActions, TUsual = "call.spoken" | "call.ended"> =
  | Extract<CallEvent, { type: TUsual }>
  | Without<Exclude<CallEvent<TContext>, { type: TUsual }>, ParamName<TActions>>;

type Without<TEvent, TField extends PropertyKey> = TEvent extends unknown
  ? TEvent & Record<Exclude<TField, keyof TEvent>, never>
  : never;

type EffectActor<TEffects> = {
  [K in keyof TEffects & string]: TEffects[K] extends Effect<infer TInput, infer TOutput>
    ? { src: K; logic: PromiseActorLogic<TOutput, TInput>; id: string | undefined }
    : TEffects[K] extends Saga<infer TInput, infer TOutput>
      ? { src: K; logic: PromiseActorLogic<TOutput, TInput>; id: string | undefined }
      : never;
}[keyof TEffects & string];

/** With no effects, `assign()` has already been typed for any effect by the time that this is known. */
type Actors<TEffects> = EffectActor<
  [keyof TEffects] extends [never] ? Record<string, Effect<unknown>> : TEffects
>;

/** XState's own config type, with the events, actors and meta that follow from the rest of the flow. */
export type FlowConfig<
  TContext extends MachineContext,
  TActions,
  TEffects,
  TTools,
  TTargets,
  TForm extends string,
  TRequest extends string,
> = StateNodeConfig<
  TContext,
  ActionEvent<TActions> | CallEvents<TContext, TActions>,
  Actors<TEffects>,
  SayAction | TransferAction<keyof TTargets & string> | HangUpAction | SetLanguageAction,
  never,
  never,
  string,
  unknown,
  EventObject,
  StateMeta<keyof TContext & string, keyof TTools & string, TForm, TRequest>,
  TransitionMeta
>;

type Children<TNode> = TNode extends { states: infer TStates } ? TStates : Record<never, never>;

type Paths<TStates> = {
  [K in keyof TStates & string]: K | `${K}.${Paths<Children<TStates[K]>>}`;
}[keyof TStates & string];

/** Those that a form or an agenda adds are not known until it is written out. */
type States<TStates> = {
  [K in keyof TStates & string]:
    | K
    | `${K}.${TStates[K] extends { meta: { form: string } | { agenda: true } } ? string : States<Children<TStates[K]>>}`;
}[keyof TStates & string];

export type InvariantOf<
  TContext,
  TActions,
  TEffects,
  TMachine,
  TForms,
  TRequests,
  TEffect extends string = (keyof OrNone<TEffects> | keyof OrNone<TRequests>) & string,
> = Invariant<
  WithForms<TContext, OrNone<TForms>>,
  TMachine extends { states: object } ? States<Children<TMachine>> : string,
  | (keyof AllActions<TActions, TForms, TRequests> & string)
  | ([keyof OrNone<TRequests>] extends [never] ? never : typeof AGREE | typeof END)
  | `${TEffect}.${"done" | "failed"}`
  | Exclude<CallEvent["type"], typeof STUCK | typeof EXPIRED>,
  TEffect
>;

type Transitions<T, TTarget> = T extends string
  ? TTarget
  : T extends readonly unknown[]
    ? { [I in keyof T]: Transitions<T[I], TTarget> }
    : T extends { target: unknown }
      ? Omit<T, "target"> & { target: TTarget | readonly TTarget[] }
      : T;

type Invokes<T, TTarget> = T extends readonly unknown[]
  ? { [I in keyof T]: Invokes<T[I], TTarget> }
  : { [K in keyof T]: K extends "onDone" | "onError" ? Transitions<T[K], TTarget> : unknown };

type Target<TNode, TSiblings> = Paths<TSiblings> | `.${Paths<Children<TNode>>}` | `#${string}`;

/** XState types a target as any string. This narrows each to the states that exist, and each event to an action. */
export type Spelt<TNode, TEvent, TSiblings = Record<never, never>> = {
  [K in keyof TNode]: K extends "states"
    ? { [S in keyof TNode[K]]: Spelt<TNode[K][S], TEvent, TNode[K]> }
    : K extends "initial"
      ? Transitions<TNode[K], keyof Children<TNode>>
      : K extends "on"
        ? {
            [E in keyof TNode[K]]: E extends TEvent
              ? Transitions<TNode[K][E], Target<TNode, TSiblings>>
              : "This event is not declared in actions";
          }
        : K extends "after"
          ? { [D in keyof TNode[K]]: Transitions<TNode[K][D], Target<TNode, TSiblings>> }
          : K extends "always" | "onDone"
            ? Transitions<TNode[K], Target<TNode, TSiblings>>
            : K extends "invoke"
              ? Invokes<TNode[K], Target<TNode, TSiblings>>
              : unknown;
};
