import { useMutation } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { getFile } from "../app/api.ts";
import { hrefOf } from "../app/route.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { download } from "../ui/take-away.tsx";

export function CallLink({ name, ...link }: { name: string } & ComponentProps<"a">): ReactNode {
  return (
    <a className="button" href={hrefOf("call", name)} {...link}>
      <Icon name="phone" />
      Call it
    </a>
  );
}

export function AnswersButton({ name }: { name: string }): ReactNode {
  const { mutate, isPending, error, reset } = useMutation({
    mutationFn: async () => download(`${name}-answers.csv`, await getFile(`flows/${name}/answers`)),
  });
  return (
    <>
      <button type="button" aria-disabled={isPending} onClick={() => isPending || mutate()}>
        {isPending ? <span className="spinner" /> : <Icon name="download" />}
        Answers as CSV
      </button>
      {error && (
        <Dialog title="Could not download the answers" onClose={reset}>
          <p>{error.message}</p>
        </Dialog>
      )}
    </>
  );
}
