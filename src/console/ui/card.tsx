import { type ComponentProps, type ReactNode, useId } from "react";

interface Props {
  title: ReactNode;
  /** At the far end of the title's row. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, aside, className = "", children }: Props): ReactNode {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id}>
      <div className="card-head">
        <h2 id={id}>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** A part that scrolls by itself, which a keyboard can reach. */
export function Scroll({
  label,
  className = "",
  ...rest
}: { label: string } & ComponentProps<"div">): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/useSemanticElements: a keyboard must be able to scroll it
  return <div role="group" aria-label={label} tabIndex={0} className={`scroll ${className}`} {...rest} />;
}
