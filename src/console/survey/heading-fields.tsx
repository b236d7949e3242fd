import type { ReactNode } from "react";
import { Card } from "../ui/card.tsx";
import type { Draft } from "./draft.ts";
import { useEdit } from "./editing.ts";
import { setHeading, setTitle } from "./edits.ts";
import { placeOf } from "./problem.ts";
import { Problems, useField } from "./problems.tsx";

interface FieldProps {
  field: "name" | "title" | "intro" | "closing";
  label: string;
  value: string;
  placeholder: string;
  children?: ReactNode;
}

function HeadingField({ field, label, children, ...shown }: FieldProps): ReactNode {
  const edit = useEdit();
  const tie = useField(placeOf(field));
  const Control = field === "name" || field === "title" ? "input" : "textarea";
  return (
    <div className={`field survey-${field}`}>
      <label htmlFor={tie.id}>{label}</label>
      <Control
        {...tie}
        {...shown}
        {...(field === "name" && { spellCheck: false, autoCapitalize: "none" })}
        autoComplete="off"
        dir="auto"
        onChange={({ target: { value } }) =>
          edit(field === "title" ? setTitle(value) : setHeading({ [field]: value }))
        }
      />
      <Problems place={tie.id} />
      {children}
    </div>
  );
}

export function HeadingFields({ draft }: { draft: Draft }): ReactNode {
  const edit = useEdit();
  const { base, name, title, intro, closing, verbatim } = draft;
  const others = Object.keys(draft.kept);
  return (
    <Card title="Survey">
      <div className="card-body survey-heading">
        <HeadingField field="title" label="Title" value={title} placeholder="What it is about" />
        <HeadingField field="name" label="Name" value={name} placeholder="what-it-is-about">
          {base && base.name !== name && (
            <p className="aside">Under another name it is a separate survey. {base.name} stays as it is.</p>
          )}
        </HeadingField>
        <HeadingField field="intro" label="Intro" value={intro} placeholder="Said first, if you give one" />
        <HeadingField
          field="closing"
          label="Closing"
          value={closing}
          placeholder="Said last, in place of the usual thanks"
        />
        <label className="tick">
          <input
            type="checkbox"
            checked={verbatim}
            onChange={({ target }) => edit(setHeading({ verbatim: target.checked }))}
          />
          <span>
            Ask word for word <span className="quiet">· never reworded</span>
          </span>
        </label>
        {others.length > 0 && (
          <p className="aside">
            Kept as published: <code>{others.join(", ")}</code>
          </p>
        )}
      </div>
    </Card>
  );
}
