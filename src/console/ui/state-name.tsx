import { Fragment, type ReactNode } from "react";

/** A dotted name with its last part brought out, or one for each parallel region. */
export function StateName({ state }: { state: string }): ReactNode {
  return (
    <code className="state-name">
      {state.split(",").map((name, index) => {
        const leafAt = name.lastIndexOf(".") + 1;
        return (
          <Fragment key={name}>
            <span className="quiet">
              {index > 0 && ", "}
              {name.slice(0, leafAt)}
            </span>
            <wbr />
            {name.slice(leafAt)}
          </Fragment>
        );
      })}
    </code>
  );
}
