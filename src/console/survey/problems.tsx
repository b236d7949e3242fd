import { createContext, type ReactNode, useContext } from "react";
import { Icon } from "../ui/icon.tsx";
import type { Problem } from "./problem.ts";

/** Those that are to be seen now. */
export const ShownProblems = createContext<Problem[]>([]);

function useMessages(place: string): string[] {
  return [...new Set(useContext(ShownProblems).flatMap((it) => (it.place === place ? it.message : [])))];
}

/** What ties a field to the `Problems` of its place. */
export function useField(place: string): { id: string; "aria-invalid": boolean; "aria-describedby": string } {
  return {
    id: place,
    "aria-invalid": useMessages(place).length > 0,
    "aria-describedby": `${place}-problems`,
  };
}

export function Problems({ place }: { place: string }): ReactNode {
  return (
    <div id={`${place}-problems`} className="survey-problems" aria-live="polite">
      {useMessages(place).map((message) => (
        <p key={message}>
          <Icon name="warning" />
          {message}
        </p>
      ))}
    </div>
  );
}

export function goToFirst(problems: Problem[]): void {
  const places = new Set(problems.map(({ place }) => place));
  const first = Array.from(document.querySelectorAll<HTMLElement>("[id^=survey-]")).find(({ id }) =>
    places.has(id),
  );
  first?.focus({ preventScroll: true });
  first?.scrollIntoView({ block: "center" });
}
