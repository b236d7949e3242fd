import type { Chart } from "../../api/chart.ts";
import type { FailureInsight, Insight, StateInsight } from "../../api/insight.ts";
import { arrowId, boxOf, type Figure, type Marks } from "../chart/marks.ts";
import { count, dollars, duration, percent } from "../ui/format.ts";

/** One line of a lens's table. */
export interface Finding {
  state: string;
  /** What it is ranked by. */
  amount: number;
  figure: string;
  detail: string;
  failure?: FailureInsight;
}

export interface Lens {
  name: string;
  tone: NonNullable<Marks["figures"]>["tone"];
  heading: string;
  /** What its figure is, and what to say when it has none. */
  means: string;
  none: string;
  findings(insight: Insight): Finding[];
  /** For a box or arrow that stands for these findings. */
  sum(findings: Finding[], states: StateInsight[]): string;
}

const total = (amounts: number[]): number => amounts.reduce((sum, it) => sum + it, 0);
const amountOf = (findings: Finding[]): number => total(findings.map(({ amount }) => amount));

export const LENSES = {
  dropped: {
    name: "Drop-out",
    tone: "bad",
    heading: "Where callers leave",
    means: "Calls that ended in a state before the flow had. A transfer is not counted.",
    none: "No caller left early.",
    findings: ({ states }) =>
      states.map(({ state, dropped, runs }) => ({
        state,
        amount: dropped,
        figure: `${count(dropped)} left`,
        detail: `${percent(dropped, runs)} of the ${count(runs, "run")} that came here`,
      })),
    sum: (findings) => `${count(amountOf(findings))} left`,
  },
  time: {
    name: "Time",
    tone: "warn",
    heading: "Time in state",
    means: "The median stay. A form that is drawn as one box shows its slowest part.",
    none: "No run has left a state yet.",
    findings: ({ states }) =>
      states.flatMap(({ state, time }) =>
        time
          ? {
              state,
              amount: time.medianMs,
              figure: duration(time.medianMs),
              detail: `9 in 10 within ${duration(time.p90Ms)}, of ${count(time.stays, "stay")}`,
            }
          : [],
      ),
    sum: ([slowest]) => slowest?.figure ?? "",
  },
  failures: {
    name: "Failures",
    tone: "bad",
    heading: "Failures by transition",
    means: "Refused requests and failed effects. One with no arrow is shown on its state.",
    none: "Nothing was refused, and no effect failed.",
    findings: ({ failures }) =>
      failures.map((failure) => ({
        state: failure.state,
        amount: failure.count,
        figure: `${count(failure.count)} failed`,
        detail: `${failure.reason}, in ${percent(failure.count, failure.tries)} of ${count(failure.tries, "try", "tries")}`,
        failure,
      })),
    sum: (findings) => `${count(amountOf(findings))} failed`,
  },
  cost: {
    name: "Cost",
    tone: "info",
    heading: "Cost by state",
    means: "Models' tokens, booked to the state in which each request began.",
    none: "No tokens were used. The local engine costs nothing.",
    findings: ({ states, cost: all }) =>
      states.map(({ state, cost }) => {
        const tokens = cost.inputTokens + cost.outputTokens;
        return {
          state,
          amount: all.dollars > 0 ? cost.dollars || Math.sign(tokens) * Number.EPSILON : tokens,
          figure: dollars(cost),
          detail: `${count(tokens, "token")} in ${count(cost.responses, "model request")}`,
        };
      }),
    sum(_, states) {
      const of = (field: keyof StateInsight["cost"]): number => total(states.map(({ cost }) => cost[field]));
      if (of("unpriced") === of("responses")) return count(of("inputTokens") + of("outputTokens"), "token");
      return dollars({ dollars: of("dollars"), responses: of("responses"), unpriced: of("unpriced") });
    },
  },
} satisfies Record<string, Lens>;

export type LensName = keyof typeof LENSES;

/** The largest first. */
export function ranked(lens: Lens, insight: Insight): Finding[] {
  return lens
    .findings(insight)
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount);
}

/** A failure that could have taken several arrows goes on its state, so that it is drawn once. */
function placeOf(chart: Chart, { state, failure }: Finding): string | undefined {
  const arrows = chart.arrows.filter(({ transitions }) =>
    transitions.some((id) => failure?.transitions.includes(id)),
  );
  const [only] = arrows;
  return only && arrows.length === 1 ? arrowId(only) : boxOf(chart, state.split(",")[0] ?? "")?.id;
}

export function figuresOn(chart: Chart, lens: Lens, insight: Insight): Map<string, Figure> {
  const places = [...Map.groupBy(ranked(lens, insight), (finding) => placeOf(chart, finding))];
  const sizeOf = (findings: Finding[]): number =>
    lens === LENSES.time ? (findings[0]?.amount ?? 0) : amountOf(findings);
  const most = Math.max(...places.map(([, findings]) => sizeOf(findings)));
  return new Map(
    places.flatMap(([place, findings]) => {
      const states = insight.states.filter(({ state }) => findings.some((it) => it.state === state));
      return place ? [[place, { text: lens.sum(findings, states), weight: sizeOf(findings) / most }]] : [];
    }),
  );
}
