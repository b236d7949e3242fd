import { type ReactNode, useId } from "react";

interface Props<T extends string> {
  label: string;
  options: Record<T, ReactNode>;
  value: T;
  onChange(value: NoInfer<T>): void;
}

/** One of a few, side by side. They are radio buttons, so the arrow keys move among them. */
export function Choice<T extends string>({ label, options, value, onChange }: Props<T>): ReactNode {
  const name = useId();
  return (
    <div className="choice" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as T[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </div>
  );
}
