import type { ReactNode } from "react";
import { hrefOf } from "../app/route.ts";
import { Card, Scroll } from "../ui/card.tsx";
import { exactText } from "../ui/exact-text.ts";
import { StateName } from "../ui/state-name.tsx";
import { Empty } from "../ui/states.tsx";
import { type Finding, LENSES, type Lens } from "./lenses.ts";

interface Props {
  flow: string;
  since: string | undefined;
  lens: Lens;
  findings: Finding[];
  picked: string | undefined;
  pick(state: string): void;
}

/** All that the chart shows, in words, and also the states that this version's chart no longer has. */
export function Findings({ flow, since, lens, findings, picked, pick }: Props): ReactNode {
  const most = findings[0]?.amount ?? 1;
  return (
    <Card title={lens.heading} className={`findings ${lens.tone}`}>
      {findings.length === 0 ? (
        <Empty icon="check" title="Nothing to show">
          {lens.none}
        </Empty>
      ) : (
        <Scroll label="Largest first">
          <ol>
            {findings.map(({ state, amount, figure, detail, failure }) => (
              <li
                key={`${state} ${failure?.event} ${failure?.reason}`}
                className={state === picked ? "picked" : undefined}
              >
                <button type="button" title="Find it on the chart" onClick={() => pick(state)}>
                  <span>
                    <StateName state={state} />
                    {failure && <code> · {exactText(failure.event)}</code>}
                  </span>
                  <strong>{figure}</strong>
                </button>
                <span className="bar" style={{ width: `${Math.max(1, (100 * amount) / most)}%` }} />
                <p className="aside">
                  {detail}
                  {lens === LENSES.dropped && (
                    <a
                      href={hrefOf("runs", undefined, { flow, since, droppedIn: state })}
                      aria-label={`See runs that ended in ${state}`}
                    >
                      See runs
                    </a>
                  )}
                </p>
              </li>
            ))}
          </ol>
        </Scroll>
      )}
      <p className="aside means">{lens.means}</p>
    </Card>
  );
}
