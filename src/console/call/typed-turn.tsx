import { type ReactNode, useLayoutEffect, useRef } from "react";
import { line } from "./current-call.ts";

export function TypedTurn({ open, secret }: { open: boolean; secret: boolean }): ReactNode {
  // React would copy a value that it controls into the markup, a secret included.
  const field = useRef<HTMLInputElement>(null);

  // Half of a secret must not be laid bare when the state moves on.
  useLayoutEffect(() => {
    const input = field.current;
    const clear = (): void => {
      if (input) input.value = "";
    };
    if (!open) clear();
    return secret ? clear : undefined;
  }, [open, secret]);

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const text = field.current?.value.trim() ?? "";
        event.currentTarget.reset();
        const keys = text.replace(/[\s#-]/g, "");
        // The server takes most secrets only as keys.
        if (secret && /^\d+$/.test(keys)) for (const key of `${keys}#`) line()?.press(key);
        else if (text) line()?.type(text);
      }}
    >
      <fieldset className="typing" disabled={!open}>
        <input
          ref={field}
          type={secret ? "password" : "text"}
          aria-label="Type a turn"
          placeholder={secret ? "Or type the digits here, hidden" : "Type instead of speaking"}
          maxLength={1000}
          autoComplete="off"
          enterKeyHint="send"
        />
        <button type="submit">Send</button>
      </fieldset>
    </form>
  );
}
