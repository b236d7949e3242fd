import type { ComponentProps, ReactNode } from "react";
import { Icon, IconButton } from "../ui/icon.tsx";
import type { Id } from "./draft.ts";
import { useEdit } from "./editing.ts";
import type { Edit, Step } from "./edits.ts";
import { placeOf } from "./problem.ts";

interface Props {
  id: Id;
  /** Such as "question 2". */
  name: string;
  at: number;
  of: number;
  move(step: Step): Edit;
  remove: Edit;
  /** Why it cannot be removed. */
  needed?: string | false;
  /** The element that has the focus once it is removed. */
  heir: string;
}

const STEPS = [
  [-1, "up"],
  [1, "down"],
] as const;

/** A button that cannot act is not `disabled`, as that would drop the focus of the key that moved an item to an end. */
export function Arrange({ id, name, at, of, move, remove, needed, heir }: Props): ReactNode {
  const edit = useEdit();
  return (
    <div className="survey-arrange">
      {STEPS.map(([step, way]) => {
        const stuck = at + step < 0 || at + step >= of;
        const aftermath = { focus: () => placeOf(way, id), say: `Moved to place ${at + step + 1} of ${of}.` };
        return (
          <IconButton
            key={way}
            id={placeOf(way, id)}
            icon={way}
            label={`Move ${name} ${way}`}
            aria-disabled={stuck}
            onClick={() => stuck || edit(move(step), aftermath)}
          />
        );
      })}
      <IconButton
        id={placeOf("remove", id)}
        icon="bin"
        label={`Remove ${name}`}
        title={needed || `Remove ${name}`}
        aria-disabled={Boolean(needed)}
        onClick={() =>
          needed || edit(remove, { focus: () => heir, removes: name.replace(/^./, (it) => it.toUpperCase()) })
        }
      />
    </div>
  );
}

/** The item that takes the place of the one at `at`. */
export function neighbourOf(list: { id: Id }[], at: number): Id | undefined {
  return (list[at + 1] ?? list[at - 1])?.id;
}

export function AddButton({
  off,
  children,
  ...button
}: { /** Why nothing can be added. */ off?: string | false } & ComponentProps<"button">): ReactNode {
  return off ? (
    <p className="aside survey-full">{off}</p>
  ) : (
    <button type="button" className="survey-add" {...button}>
      <Icon name="plus" />
      {children}
    </button>
  );
}
