import type { ReactNode } from "react";
import { useField } from "./problems.tsx";

interface Props<T> {
  place: string;
  label: string;
  options: (readonly [value: T, words: string])[];
  value: T | undefined;
  /** Shown for a value that is not on offer. A plain select would pass its first option off as the value. */
  otherwise?: string;
  onChange(value: T): void;
}

export function Select<T extends string | number>(props: Props<T>): ReactNode {
  const { place, label, options, value, otherwise, onChange } = props;
  const offered = options.some(([it]) => it === value);
  return (
    <select
      {...useField(place)}
      aria-label={label}
      value={offered ? value : ""}
      onChange={({ target }) => {
        const chosen = options.find(([it]) => String(it) === target.value);
        if (chosen) onChange(chosen[0]);
      }}
    >
      {!offered && (
        <option value="" disabled>
          {otherwise}
        </option>
      )}
      {options.map(([it, words]) => (
        <option key={it} value={it}>
          {words}
        </option>
      ))}
    </select>
  );
}
