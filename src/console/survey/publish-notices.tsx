import type { ReactNode } from "react";
import { ApiError } from "../app/api.ts";
import { Dialog } from "../ui/dialog.tsx";
import { dateTime } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import type { Publication } from "./publish.ts";
import type { Stored, Version } from "./published.ts";

interface Finding {
  message: string;
  dialogue?: string[];
}

export function byWhom({ publishedBy, publishedAt }: Version): string {
  return `by ${publishedBy} on ${dateTime(publishedAt)}`;
}

export function Refusal({ error }: { error: Error | null }): ReactNode {
  const findings: Finding[] = (error instanceof ApiError && Object(error.body).report?.findings) || [];
  if (findings.length === 0)
    return <Notice tone="bad">{error && `${error.message} Your draft is kept.`}</Notice>;
  return (
    <Notice tone="bad">
      <strong>It was not published, as the checker could not show it to be sound. Your draft is kept.</strong>
      <ul className="survey-findings">
        {findings.map(({ message, dialogue }) => (
          <li key={message}>
            {message}
            {dialogue && <pre>{dialogue.join("\n")}</pre>}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

export function Published({ publication }: { publication: Publication | undefined }): ReactNode {
  const { version, served } = publication ?? {};
  return (
    <Notice tone="good">
      {publication && `Version ${version} is checked and published. `}
      {publication &&
        (served ? (
          "New calls get it, and calls under way keep theirs."
        ) : (
          <>
            You can call it from here. For phone calls, name it to <code>ringfence serve</code>.
          </>
        ))}
    </Notice>
  );
}

interface RivalProps {
  rival: Stored;
  /** The draft began as an earlier version of it. */
  related: boolean;
  onReplace(): void;
  onClose(): void;
}

export function RivalDialog({ rival, related, onReplace, onClose }: RivalProps): ReactNode {
  const { name, version, document } = rival;
  const kind = document.questions ? "survey" : "flow";
  return (
    <Dialog
      title={related ? "A newer version was published meanwhile" : `Another ${kind} is named ${name}`}
      onClose={onClose}
    >
      <p>
        Version {version} of <strong>{document.title ?? name}</strong> was published {byWhom(rival)}.{" "}
        {related ? "Your draft lacks its changes." : "Give yours another name to keep both."} If you replace
        it, new calls get yours, and <code>{`ringfence rollback ${name} ${version}`}</code> brings it back.
      </p>
      <form method="dialog" className="row">
        <button type="submit">Keep editing</button>
        <button type="submit" className="danger" onClick={onReplace}>
          Replace version {version}
        </button>
      </form>
    </Dialog>
  );
}
