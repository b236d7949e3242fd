import type { ReactNode } from "react";
import type { SavedTest } from "../../api/saved-test.ts";
import { useApi } from "../app/queries.ts";
import { Scroll } from "../ui/card.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Loaded } from "../ui/states.tsx";
import { CopyButton, download } from "../ui/take-away.tsx";

export function SaveTestDialog({ runId, onClose }: { runId: string; onClose(): void }): ReactNode {
  const test = useApi<SavedTest>(`runs/${runId}/test`, { gcTime: 0, refetchOnWindowFocus: false });
  return (
    <Dialog title="Save as a test" onClose={onClose}>
      <Loaded query={test} what="a test of this run">
        {({ fileName, source, notes }) => (
          <>
            <p>
              It makes the same call with no model or database, and fails if the flow comes to do otherwise.
            </p>
            <Scroll label="The test" className="source-text test-source">
              <pre>{source}</pre>
            </Scroll>
            <ul className="notes aside">
              {notes.map((note) => (
                <li key={note}>{note}</li>
              ))}
            </ul>
            <div className="row">
              <button type="button" className="primary" onClick={() => download(fileName, source)}>
                <Icon name="download" />
                Download
              </button>
              <CopyButton text={source} />
              <code className="quiet">{fileName}</code>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
