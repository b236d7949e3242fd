import { type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { Scroll } from "./card.tsx";

const NEAR_END_PX = 48;

interface Props {
  id?: string;
  label: string;
  /** A screen reader says each new entry. */
  announced?: boolean;
  children: ReactNode;
}

/** A scrolling list that follows its newest entry, unless the reader has scrolled back. */
export function Feed({ id, label, announced = false, children }: Props): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const reader = useRef({ following: true, at: 0 });

  useLayoutEffect(() => follow(ref.current, reader.current.following));
  // A notice takes room from the list.
  useEffect(() => {
    const observer = new ResizeObserver(() => follow(ref.current, reader.current.following));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);

  return (
    <Scroll
      id={id}
      ref={ref}
      label={label}
      role="log"
      aria-live={announced ? "polite" : "off"}
      className="feed"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        const atEnd = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
        if (atEnd || scrollTop < reader.current.at) reader.current.following = atEnd;
        reader.current.at = scrollTop;
      }}
    >
      {children}
    </Scroll>
  );
}

function follow(list: HTMLElement | null, following: boolean): void {
  if (list && following) list.scrollTop = list.scrollHeight;
}
