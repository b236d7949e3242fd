import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { IssuedOperator, Me } from "../../api/people.ts";
import { ApiError, get, post } from "../app/api.ts";
import { keep, kept } from "../app/kept.ts";
import { Store, useStore } from "../app/store.ts";
import { credentials } from "../app/token.ts";
import { Choice } from "../ui/choice.tsx";
import { Notice } from "../ui/notice.tsx";
import { CopyButton } from "../ui/take-away.tsx";

/** The operator as whom a tab with ADMIN_TOKEN decides. That token has no name for the journal. */
export const decider = new Store<IssuedOperator | undefined>(
  JSON.parse(kept("sessionStorage", "decider") ?? "null") ?? undefined,
);

decider.subscribe(() => keep("sessionStorage", "decider", JSON.stringify(decider.get())));
credentials.subscribe(() => decider.set(undefined));

async function holderOf(token: string): Promise<IssuedOperator> {
  const { name, permissions, operator } = await get<Me>("me", { token });
  if (!operator) throw new ApiError("That is ADMIN_TOKEN. An operator's token starts with rfo_.", 403);
  return { name, permissions, token };
}

export function NameADecider({ permission }: { permission: string }): ReactNode {
  const [way, setWay] = useState<"name" | "token">("name");
  const name = useMutation({
    mutationFn: (text: string) =>
      way === "name"
        ? post<IssuedOperator>("operators", { name: text, permissions: [permission] })
        : holderOf(text),
    onSuccess: (operator) => decider.set(operator),
  });
  return (
    <form
      className="naming"
      onSubmit={(event) => {
        event.preventDefault();
        const text = String(new FormData(event.currentTarget).get("text")).trim();
        if (text && !name.isPending) name.mutate(text);
      }}
    >
      <p>A decision needs a name, and you are signed in with ADMIN_TOKEN.</p>
      <Choice
        label="Who decides"
        options={{ name: "Add an operator", token: "Use an operator's token" }}
        value={way}
        onChange={setWay}
      />
      <div className="row">
        <input
          key={way}
          name="text"
          required
          autoComplete="off"
          autoCapitalize="none"
          type={way === "name" ? "text" : "password"}
          aria-label={way === "name" ? "The operator's name" : "The operator's token"}
          placeholder={way === "name" ? "A name, such as duty-manager" : "rfo_…"}
        />
        <button type="submit">Continue</button>
      </div>
      <Notice tone="bad">{name.error?.message}</Notice>
    </form>
  );
}

export function DecidingAs(): ReactNode {
  const operator = useStore(decider);
  if (!operator) return null;
  return (
    <div className="row aside">
      <p>
        You decide as <strong>{operator.name}</strong> until this tab closes.
      </p>
      <CopyButton text={operator.token} label="Copy their token" />
      <button type="button" onClick={() => decider.set(undefined)}>
        Change
      </button>
    </div>
  );
}
