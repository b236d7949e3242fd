import type { ReactNode } from "react";
import type { Insight } from "../../api/insight.ts";
import { count, dollars, percent } from "../ui/format.ts";

export function Totals({ insight: { runs, capped, outcomes, cost } }: { insight: Insight }): ReactNode {
  const { finished, transferred, dropped, parked, open, unanswered } = outcomes;
  const share = (name: string, part: number): string[] => [name, percent(part, runs), count(part, "run")];
  const each = { ...cost, dollars: cost.dollars / runs };
  const totals = [
    [
      "Runs",
      count(runs),
      capped
        ? "only the newest are counted"
        : `${count(open)} open${unanswered > 0 ? `, ${count(unanswered)} unanswered` : ""}`,
    ],
    share("Finished", finished),
    share("Dropped out", dropped),
    share("Transferred", transferred),
    share("Parked", parked),
    [
      "Cost",
      dollars(cost),
      cost.dollars > 0 ? `${dollars(each)} a run` : count(cost.inputTokens + cost.outputTokens, "token"),
    ],
  ];
  return (
    <dl className="totals">
      {totals.map(([name, figure, detail]) => (
        <div key={name} className="card">
          <dt className="aside">{name}</dt>
          <dd>
            <strong>{figure}</strong> <span className="aside">{detail}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}
