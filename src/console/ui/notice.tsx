import type { ReactNode } from "react";

interface Props {
  tone?: "warn" | "bad" | "good";
  id?: string;
  children?: ReactNode;
}

/** Render it even with nothing to say: a live region that arrives with its message is not announced. */
export function Notice({ tone = "warn", id, children }: Props): ReactNode {
  return (
    <div id={id} className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}
