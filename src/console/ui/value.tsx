import type { ReactNode } from "react";
import type { Json } from "../../api/json.ts";
import { exactText } from "./exact-text.ts";
import { leavesOf } from "./leaves.ts";

/** Any stored value, whole and as text. */
export function Value({ value }: { value: Json }): ReactNode {
  if (value === null) return <span className="quiet">none</span>;
  if (value === "" || (typeof value === "object" && Object.keys(value).length === 0))
    return <span className="quiet">empty</span>;
  if (typeof value !== "object") return <bdi className="value">{exactText(String(value))}</bdi>;
  return <Leaves leaves={leavesOf(value)} />;
}

export function Leaves({ leaves }: { leaves: [string, Json][] }): ReactNode {
  return (
    <dl className="fields leaves">
      {leaves.map(([path, it]) => (
        <Field key={path} name={exactText(path)}>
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
