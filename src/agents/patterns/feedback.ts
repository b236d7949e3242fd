import type { Effect } from "../../core/effect.ts";
import { DAY_MS, type PieceState, requireCount, requireName, type Step, update } from "./piece.ts";

/** `round` counts the drafts. `problem` is set in `gaveUp`. */
type Progress = { round: number; critique: string; accepted: boolean; problem: string };

type Verdict = { accepted: boolean; critique: string };

export interface FeedbackOptions<TBrief, TDraft> {
  /** In the first round, `draft` and `critique` are null. */
  writer: Effect<{ brief: TBrief; draft: NoInfer<TDraft> | null; critique: string | null }, TDraft>;
  critic: Effect<NoInfer<{ brief: TBrief; draft: TDraft }>, Verdict>;
  /** The most drafts. Defaults to 3. */
  rounds?: number;
}

interface Wiring<TContext, TBrief> {
  brief(context: TContext): TBrief;
  /** Whether a person judges this draft in the critic's place. A denial's note is the critique. */
  byPerson?(context: TContext): boolean;
  /** The context fields that the person sees beside the draft. */
  show?: readonly (keyof TContext & string)[];
  /** How long the person has. Defaults to a day. */
  approvalMs?: number;
}

export interface Feedback<TName extends string, TBrief, TDraft> {
  context: Record<TName, Progress> & Record<`${TName}Draft`, TDraft | null>;
  effects: Record<`${TName}${"Writer" | "Critic"}`, Effect>;
  /** It starts afresh each time that it is entered, and its `onDone` is taken however it ends. */
  state<TContext>(
    wiring: Wiring<TContext, TBrief>,
  ): PieceState<"writing", "criticising" | "approving" | "accepted" | "outOfRounds" | "gaveUp">;
}

/**
 * A writer revises a draft until a critic or a person accepts it, for a bounded number of rounds.
 *
 * @example
 * const review = feedback("review", { writer, critic, rounds: 3 });
 * // Spread review.context and review.effects into the flow's, and then:
 * revising: { ...review.state({ brief: ({ wish }: Context) => ({ wish }) }), onDone: "done" }
 */
export function feedback<const TName extends string, TBrief, TDraft>(
  name: TName,
  { writer, critic, rounds = 3 }: FeedbackOptions<TBrief, TDraft>,
): Feedback<TName, TBrief, TDraft> {
  requireName("feedback()", name);
  requireCount("rounds", rounds);
  const draft = `${name}Draft`;
  const fresh = { [name]: { round: 0, critique: "", accepted: false, problem: "" }, [draft]: null };
  const progress = ({ context }: Step): Progress => context[name] as Progress;
  const move = <TEvent>(target: string, how: (event: TEvent) => Partial<Progress>): object => ({
    target,
    actions: update<TEvent>((step) => ({ [name]: { ...progress(step), ...how(step.event) } })),
  });
  const accept = move("accepted", () => ({ accepted: true, critique: "" }));
  const sendBack = <TEvent>(critiqueIn: (event: TEvent) => string): object[] => {
    const how = (event: TEvent): Partial<Progress> => ({
      critique: critiqueIn(event).trim() || "It was turned down, with no reason given.",
    });
    const stop = move("outOfRounds", how);
    if (rounds === 1) return [stop];
    return [{ guard: (step: Step) => progress(step).round < rounds, ...move("writing", how) }, stop];
  };
  const onError = move<{ error: Error }>("gaveUp", ({ error }) => ({ problem: error.message }));
  const keepDraft = update<{ output: unknown }>((step) => ({
    [name]: { ...progress(step), round: progress(step).round + 1, critique: "" },
    [draft]: step.event.output,
  }));

  const state = ({ brief, byPerson, show = [], approvalMs = DAY_MS }: Wiring<never, unknown>): object => {
    const work = ({ context }: Step): object => ({ brief: brief(context as never), draft: context[draft] });
    const toPerson = {
      guard: ({ context }: Step) => byPerson?.(context as never),
      target: "approving",
      actions: keepDraft,
    };
    const approving = {
      meta: {
        approval: {
          title: `Accept draft {${name}.round} of at most ${rounds}, or deny it with a note of what to change`,
          show,
          modelWords: [draft],
        },
      },
      after: { [approvalMs]: move("gaveUp", () => ({ problem: "No operator decided in time." })) },
      on: { "operator.approved": accept, "operator.denied": sendBack<{ note: string }>(({ note }) => note) },
    };
    return {
      initial: { target: "writing", actions: update(() => fresh) },
      states: {
        writing: {
          invoke: {
            src: `${name}Writer`,
            input: (step: Step) => ({ ...work(step), critique: progress(step).critique || null }),
            onDone: [...(byPerson ? [toPerson] : []), { target: "criticising", actions: keepDraft }],
            onError,
          },
        },
        criticising: {
          invoke: {
            src: `${name}Critic`,
            input: work,
            onDone: [
              { guard: ({ event }: Step<{ output: Verdict }>) => event.output.accepted, ...accept },
              ...sendBack<{ output: Verdict }>(({ output }) => output.critique),
            ],
            onError,
          },
        },
        ...(byPerson && { approving }),
        accepted: { type: "final" },
        outOfRounds: { type: "final" },
        gaveUp: { type: "final" },
      },
    };
  };
  return {
    context: fresh,
    effects: { [`${name}Writer`]: writer, [`${name}Critic`]: critic },
    state,
  } as never;
}
