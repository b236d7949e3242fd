import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import type { ApprovalRequest, Decision } from "../../api/approvals.ts";
import { post } from "../app/api.ts";
import { useMe } from "../app/me.ts";
import { queries } from "../app/queries.ts";
import { useStore } from "../app/store.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { DecidingAs, decider, NameADecider } from "./decider.tsx";

const WAYS = {
  approved: { path: "approve", verb: "Approve", done: "Approved", icon: "check", look: "primary" },
  denied: { path: "deny", verb: "Deny", done: "Denied", icon: "cross", look: "danger" },
} as const;

interface Props {
  request: ApprovalRequest;
  /** The run still waits for this very request. */
  standing: boolean;
  replaced: boolean;
  note: string;
  setNote(note: string): void;
  /** Where to go once there is nothing to decide here. */
  children: ReactNode;
}

export function Deciding({ request, standing, replaced, note, setNote, children }: Props): ReactNode {
  const me = useMe();
  const borrowed = useStore(decider);
  const operator = me.operator ? me : borrowed;
  const decide = useMutation({
    mutationFn: (decision: Decision) =>
      post<{ note: string }>(
        `approvals/${request.runId}/${WAYS[decision].path}`,
        { digest: request.digest, note },
        { token: me.operator ? undefined : borrowed?.token },
      ),
    onSuccess: () => setNote(""),
    onSettled: () => void queries.invalidateQueries({ queryKey: ["approvals"] }),
  });
  const done = decide.isSuccess ? WAYS[decide.variables].done : undefined;
  const open = !done && (standing || decide.isPending);
  const permitted = operator?.permissions.includes(request.permission);
  const gone = replaced
    ? "This request has changed since you opened it."
    : "This request no longer waits: someone has decided it, or its time has run out.";

  // Not onto the next button, which a second press of Enter would take.
  const outcome = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (done) outcome.current?.focus();
  }, [done]);

  return (
    <div ref={outcome} className="deciding" tabIndex={-1}>
      <Notice tone="good">
        {done && `${done} by ${operator?.name}.${decide.data?.note ? ` Note: ${decide.data.note}` : ""}`}
      </Notice>
      <Notice tone="bad">{decide.error?.message}</Notice>
      <Notice>
        {!open && !done && !decide.error && gone}
        {open &&
          operator &&
          !permitted &&
          `${operator.name} may not decide this: it needs the permission "${request.permission}".`}
      </Notice>
      {open && !operator && <NameADecider permission={request.permission} />}
      {open && permitted && (
        <>
          <label className="field">
            Note
            <textarea
              rows={2}
              maxLength={1_000}
              placeholder="Optional. It is kept in the journal with your name."
              value={note}
              onChange={({ target }) => setNote(target.value)}
            />
          </label>
          <div className="row">
            {request.decisions.map((decision) => (
              <button
                key={decision}
                type="button"
                className={WAYS[decision].look}
                aria-disabled={decide.isPending}
                // The second half of a double click may land on a request that has only just been shown.
                onClick={({ detail }) => detail > 1 || decide.isPending || decide.mutate(decision)}
              >
                <Icon name={WAYS[decision].icon} />
                {WAYS[decision].verb}
              </button>
            ))}
          </div>
        </>
      )}
      {open && !me.operator && <DecidingAs />}
      {!open && <div className="row">{children}</div>}
    </div>
  );
}
