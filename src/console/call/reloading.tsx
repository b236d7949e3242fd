import type { ReactNode } from "react";
import type { CatalogFlow } from "../../api/catalog.ts";
import { Scroll } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";

/** What became of the last edit to the flow's file. `calling` is the flow as the live call has it. */
export function Reloading({
  flow,
  calling,
}: {
  flow: CatalogFlow;
  calling: CatalogFlow | undefined;
}): ReactNode {
  const { file, problem, reloadedAt } = flow.watch ?? {};
  const older = calling && calling.revision !== flow.revision;
  const at = reloadedAt && new Date(reloadedAt).toLocaleTimeString();
  return (
    <>
      <Notice tone="bad" id="flow-problem">
        {problem && (
          <>
            <strong>{file} has an error.</strong> Calls get the last version that loaded. Mend it and save.
            <Scroll label="The error">
              <pre>{problem}</pre>
            </Scroll>
          </>
        )}
      </Notice>
      <Notice tone="good" id="flow-reloaded">
        {!problem &&
          at &&
          `Reloaded ${file} at ${at}.${older ? " This call keeps the flow that it began with." : ""}`}
      </Notice>
    </>
  );
}
