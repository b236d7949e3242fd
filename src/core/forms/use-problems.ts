import type { AnyStateNode } from "xstate";
import type { Flow } from "../flow.ts";
import { stateTexts } from "../flow-texts.ts";
import { allNodes, dottedName, lineage, metaOf } from "../state-nodes.ts";
import { pathsIn } from "../template.ts";
import { notAmong } from "../unknown-name.ts";
import { EXPIRED } from "./actions.ts";
import type { Pieces } from "./additions.ts";
import { offerFields } from "./draft.ts";
import type { FormDefinition } from "./form.ts";
import { formProblems } from "./form-problems.ts";
import { listed } from "./memory.ts";

const gathers = (node: AnyStateNode): boolean => Boolean(metaOf(node).form ?? metaOf(node).agenda);

/** Faults in where a form's or an agenda's state stands, and in what else it has. */
function placeProblems(node: AnyStateNode): string[] {
  const { say, prompt } = metaOf(node);
  const around = lineage(node).slice(1);
  const leads = listed(node.config.onDone).some((it) => typeof it === "string" || Object(it).target);
  const rival = lineage(node)
    .flatMap((region) =>
      region.parent?.type === "parallel"
        ? Object.values(region.parent.states).filter((it) => it !== region)
        : [],
    )
    .flatMap(allNodes)
    .find(gathers);
  const history = around
    .flatMap(({ states }) => Object.values(states))
    .find(({ history }) => history === "deep");
  const inside = allNodes(node).slice(1);
  const intruder = allNodes(node.machine.root).find(
    (it) =>
      !lineage(it).includes(node) &&
      [...[...it.transitions.values()].flat(), ...(it.always ?? [])].some(({ target = [] }) =>
        target.some((to) => inside.includes(to)),
      ),
  );
  return [
    !leads && node.parent?.type !== "parallel" && "it needs an onDone, to say what comes after it.",
    (say ?? prompt) &&
      'it puts its own questions, so it can have no say or prompt. Open it with entry: say("...").',
    rival &&
      `${dottedName(rival)} asks in a parallel region, so a yes could mean either. Put one after the other.`,
    history &&
      `the deep history ${dottedName(history)} would come back to a question that no longer stands. Make it shallow.`,
    intruder &&
      `${dottedName(intruder) || "the machine"} leads to a state inside it. Lead to ${node.key} itself.`,
  ].flatMap((problem) => problem || []);
}

function stateProblems({ forms, requests }: Pieces, node: AnyStateNode): string[] {
  const { form, askIn = {}, agenda, hold = [], instructions = "" } = metaOf(node);
  const fieldsOf = (name = ""): string[] => Object.keys(forms.get(name)?.fields ?? {});
  const definition = forms.get(form ?? "");
  const paths = [instructions, ...stateTexts(node).map(({ text }) => text)].flatMap(pathsIn);
  return [
    ...(form === undefined ? [] : notAmong("a form", form, forms.keys())),
    ...(agenda && requests.size === 0 ? ["it has an agenda, and the flow has no requests."] : []),
    ...(gathers(node) ? placeProblems(node) : []),
    ...hold.flatMap((name) => notAmong("a form or a request", name, [...forms.keys(), ...requests.keys()])),
    ...Object.keys(askIn).flatMap((field) => notAmong("a field of its form", field, fieldsOf(form))),
    ...(definition ? offerFields(definition) : [])
      .filter((field) => field in askIn)
      .map((field) => `askIn: ${field} is an offer, which only the form can ask for.`),
    ...paths
      .map((path) => path.split("."))
      .flatMap(([name = "", field = ""]) =>
        forms.has(name) ? notAmong(`a field of ${name}`, field, fieldsOf(name)) : [],
      ),
  ];
}

function formUseProblems(name: string, form: FormDefinition, nodes: AnyStateNode[]): string[] {
  // The root always has one transition for it, which only marks the offers.
  const heedsExpiry = nodes.some(
    (node) => !lineage(node).slice(1).some(gathers) && (node.transitions.get(EXPIRED)?.length ?? 0) > 1,
  );
  return [
    Object.keys(form.fields).length === 0 && "it needs a field.",
    nodes.every((node) => metaOf(node).form !== name) &&
      `no state asks for it. Give one meta: { form: "${name}" }.`,
    offerFields(form).length > 0 &&
      !heedsExpiry &&
      `its offer can run out after the form is done. Take "${EXPIRED}" in the states that follow, and lead back to the form.`,
  ].flatMap((problem) => problem || []);
}

/** Faults in a flow's forms and requests, and in how its states use them. */
export function usageProblems(pieces: Pieces, flow: Flow, context: readonly string[]): string[] {
  const nodes = allNodes(flow.machine.root);
  const { forms, requests } = pieces;
  const own = context.filter((field) => field !== "forms");
  const at = (place: string, problems: string[]): string[] => problems.map((it) => `${place}: ${it}`);
  return [
    ...[...forms].flatMap(([name, it]) =>
      at(`forms.${name}`, [...formProblems(it, own), ...formUseProblems(name, it, nodes)]),
    ),
    ...[...requests].flatMap(([name, it]) => at(`requests.${name}`, formProblems(it, own))),
    ...(requests.size === 0 || nodes.some((node) => metaOf(node).agenda)
      ? []
      : ["requests: no state serves them. Give one meta: { agenda: true }."]),
    ...nodes.flatMap((node) =>
      at(node.parent ? `state ${dottedName(node)}` : "machine", stateProblems(pieces, node)),
    ),
  ];
}
