import { type ReactNode, useState } from "react";
import { Notice } from "../ui/notice.tsx";
import { signIn, tokenIn } from "./token.ts";

export function SignIn({ problem }: { problem: string | undefined }): ReactNode {
  const [text, setText] = useState("");
  return (
    <form
      className="card sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        signIn(tokenIn(text));
        setText("");
      }}
    >
      <h1>Open the link that the server printed</h1>
      <p>
        Look in the terminal where you started Ringfence. The link ends in <code>#token=…</code>. If you set{" "}
        <code>ADMIN_TOKEN</code> yourself, that is the token. An operator uses their own.
      </p>
      <label className="field">
        Or paste the link or token here
        <input
          type="password"
          autoComplete="off"
          required
          ref={focus}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </label>
      <button type="submit" className="primary">
        Sign in
      </button>
      <Notice tone="bad">{problem}</Notice>
    </form>
  );
}

function focus(field: HTMLInputElement | null): void {
  field?.focus();
}
