import { diffArrays } from "diff";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { Scroll } from "../ui/card.tsx";

/** A change of more lines than this is not marked, as finding it would hold up typing. */
const MOST_CHANGED = 100;

function linesOf(yaml: string): string[] {
  return yaml.replace(/\n$/, "").split("\n");
}

/** For each line of `after`, whether it is new. */
function newLines(before: string, after: string): boolean[] {
  const parts = diffArrays(linesOf(before), linesOf(after), { maxEditLength: MOST_CHANGED }) ?? [];
  return parts.flatMap(({ value, added, removed }) => (removed ? [] : value.map(() => added)));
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
  const [{ shown, changed }, setSeen] = useState({ shown: yaml, changed: [false] });
  if (shown !== yaml) setSeen({ shown: yaml, changed: newLines(shown, yaml) });
  const pane = useRef<HTMLDivElement>(null);

  // scrollIntoView would move the whole page, away from the field that is being typed in.
  useEffect(() => {
    const line = pane.current?.querySelector("pre")?.children[changed.indexOf(true)];
    if (line instanceof HTMLElement)
      pane.current?.scrollTo({ top: line.offsetTop - pane.current.clientHeight / 2 });
  }, [changed]);

  return (
    <Scroll label="YAML" ref={pane}>
      <pre className="survey-yaml">
        {[...linesOf(yaml).entries()].map(([row, text]) => (
          <span key={row} className={changed[row] ? "survey-changed" : undefined}>
            <Line text={text} />
          </span>
        ))}
      </pre>
    </Scroll>
  );
});
