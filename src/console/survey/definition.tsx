import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { Scroll } from "../ui/card.tsx";

/** The lines between those at either end that are as they were. */
function changedLines(before: string[], after: string[]): { from: number; to: number } {
  const from = after.findIndex((line, at) => line !== before[at]);
  const last = after.findLastIndex((line, at) => line !== before[at + before.length - after.length]);
  return from < 0 ? { from: 0, to: 0 } : { from, to: last + 1 };
}

function Line({ text }: { text: string }): ReactNode {
  const [key = ""] = /^ *(- )?([\w$]+:(?= |$))?/.exec(text) ?? [];
  return (
    <>
      <span className="survey-key">{key}</span>
      {`${text.slice(key.length)}\n`}
    </>
  );
}

/** The YAML, with what the last edit changed marked and brought into view. */
export const Definition = memo(({ yaml }: { yaml: string }): ReactNode => {
  const [{ before, shown }, setSeen] = useState({ before: yaml, shown: yaml });
  if (shown !== yaml) setSeen({ before: shown, shown: yaml });
  const linesOf = (text: string): string[] => text.replace(/\n$/, "").split("\n");
  const { from, to } = changedLines(linesOf(before), linesOf(yaml));
  const pane = useRef<HTMLDivElement>(null);

  // scrollIntoView would move the whole page, away from the field that is being typed in.
  useEffect(() => {
    const line = pane.current?.querySelector("pre")?.children[from];
    if (line instanceof HTMLElement && to > 0)
      pane.current?.scrollTo({ top: line.offsetTop - pane.current.clientHeight / 2 });
  }, [from, to]);

  return (
    <Scroll label="YAML" ref={pane}>
      <pre className="survey-yaml">
        {[...linesOf(yaml).entries()].map(([row, text]) => (
          <span key={row} className={row >= from && row < to ? "survey-changed" : undefined}>
            <Line text={text} />
          </span>
        ))}
      </pre>
    </Scroll>
  );
});
