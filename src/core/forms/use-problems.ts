import type { AnyStateNode } from "xstate";
import { allNodes, dottedName, metaOf } from "../state-nodes.ts";
import { notAmong } from "../unknown-name.ts";
import type { Pieces } from "./compile.ts";
import { formProblems } from "./form-problems.ts";

function stateProblems({ forms, requests }: Pieces, node: AnyStateNode): string[] {
  const { form, askIn, agenda, hold = [] } = metaOf(node);
  const fields = Object.keys(forms.get(form ?? "")?.fields ?? {});
  return [
    ...(form === undefined ? [] : notAmong("a form", form, forms.keys())),
    ...(agenda && requests.size === 0 ? ["it has an agenda, and the flow has no requests."] : []),
    ...((form || agenda) && !node.config.onDone ? ["it needs an onDone, to say what comes after it."] : []),
    ...hold.flatMap((name) => notAmong("a form or a request", name, [...forms.keys(), ...requests.keys()])),
    ...Object.keys(askIn ?? {}).flatMap((field) => notAmong("a field of its form", field, fields)),
  ];
}

/** Faults in a flow's forms and requests, and in how its states use them. */
export function useProblems(pieces: Pieces, root: AnyStateNode, context: readonly string[]): string[] {
  const metas = allNodes(root).map(metaOf);
  const { forms, requests } = pieces;
  const own = context.filter((field) => field !== "forms");
  return [
    ...[...forms].flatMap(([name, it]) =>
      formProblems(it, own).map((problem) => `forms.${name}: ${problem}`),
    ),
    ...[...requests].flatMap(([name, it]) =>
      formProblems(it, own).map((problem) => `requests.${name}: ${problem}`),
    ),
    ...[...forms.keys()].flatMap((name) =>
      metas.some(({ form }) => form === name)
        ? []
        : `forms.${name}: no state asks for it. Give one meta: { form: "${name}" }.`,
    ),
    ...(requests.size === 0 || metas.some(({ agenda }) => agenda)
      ? []
      : ["requests: no state serves them. Give one meta: { agenda: true }."]),
    ...allNodes(root).flatMap((node) =>
      stateProblems(pieces, node).map((problem) => `state ${dottedName(node)}: ${problem}`),
    ),
  ];
}
