import { type ReactNode, useEffect, useId, useRef } from "react";
import { IconButton } from "./icon.tsx";

/** Open for as long as it is rendered. The browser traps focus in it, and gives that back when it closes. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose(): void;
  children: ReactNode;
}): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="card" aria-labelledby={id} onClose={onClose}>
      <div className="card-head">
        <h2 id={id}>{title}</h2>
        <IconButton icon="cross" label="Close" onClick={() => dialog.current?.close()} />
      </div>
      <div className="card-body">{children}</div>
    </dialog>
  );
}
