import type { ReactNode } from "react";
import type { Json } from "../../api/json.ts";
import { exactText } from "./exact-text.ts";

/** Any stored value, whole and as text. */
export function Value({ value }: { value: Json }): ReactNode {
  if (value === null) return <span className="quiet">none</span>;
  if (value === "") return <span className="quiet">empty</span>;
  if (typeof value !== "object") return <bdi className="value">{exactText(String(value))}</bdi>;
  const entries = Object.entries(value);
  if (entries.length === 0) return <span className="quiet">empty</span>;
  return (
    <dl className="fields">
      {entries.map(([name, it]) => (
        <Field key={name} name={Array.isArray(value) ? `${Number(name) + 1}.` : exactText(name)}>
          <Value value={it} />
        </Field>
      ))}
    </dl>
  );
}

/** One row of a `<dl className="fields">`. */
export function Field({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
