import { type AnyStateNode, type AnyTransitionDefinition, initialTransition } from "xstate";
import { z } from "zod";
import { PERMISSION } from "./approval.ts";
import { HANG_UP, TRANSFER } from "./call-control.ts";
import { effectsListedBy } from "./consent.ts";
import { SAY } from "./definition.ts";
import { aFunction, describeIssues } from "./definition-problems.ts";
import { ENTERED, type Flow, LEAVING, LEFT, TAKEN } from "./flow.ts";
import { DECISIONS, RANG_BACK, TRANSFER_OUTCOMES } from "./input.ts";
import { isRecord } from "./json.ts";
import { SET_LANGUAGE } from "./language-change.ts";
import { trialOpening } from "./no-call.ts";
import { misplacedParts } from "./no-call-problems.ts";
import { REPAIRS } from "./repair.ts";
import {
  allNodes,
  candidates,
  dottedName,
  isLeaf,
  metaOf,
  speakerOf,
  transitionsFrom,
} from "./state-nodes.ts";
import { templateProblems, Wording } from "./template.ts";
import { notAmong } from "./unknown-name.ts";
import { versionsTaken } from "./upgrade.ts";

const STATE_KEYS = [
  ..."id type initial states on always after invoke onDone entry exit meta tags".split(" "),
  ..."description history target output context options types version schemas".split(" "),
];
const TRANSITION_KEYS = "target guard actions reenter meta description".split(" ");
const ADDED_BY_XSTATE = "source event eventType delay toJSON".split(" ");
export const CALL_EVENTS = [
  "call.spoken",
  "call.ended",
  "call.voicemail",
  "call.secret_lost",
  RANG_BACK,
  ...Object.keys(REPAIRS),
  ...TRANSFER_OUTCOMES.map((outcome) => `call.transfer.${outcome}`),
];
export const OPERATOR_EVENTS = DECISIONS.map((decision) => `operator.${decision}`);
const PURE_ACTIONS = ["xstate.assign", "xstate.raise", "xstate.cancel", "xstate.enqueueActions"];

// A union would report a wrong text as neither of the two.
const text = z.preprocess((it) => (it instanceof Wording ? "worded" : it), z.string().min(1));

const stateMeta = z.strictObject({
  instructions: z.string().optional(),
  say: text.optional(),
  mustHear: z.boolean().optional(),
  forget: z.boolean().optional(),
  parksOnError: z.boolean().optional(),
  unused: z.boolean().optional(),
  fails: z.string().trim().min(1).optional(),
  prompt: text.optional(),
  reveal: z.array(z.string()).optional(),
  tools: z.array(z.string()).optional(),
  pauseMs: z.int().min(200).max(5_000).optional(),
  form: z.string().optional(),
  askIn: z.record(z.string(), z.string()).optional(),
  agenda: z.literal(true).optional(),
  hold: z.array(z.string()).optional(),
  guide: aFunction.optional(),
  approval: z
    .strictObject({
      title: z.string().trim().min(1),
      show: z.array(z.string()).optional(),
      modelWords: z.array(z.string()).optional(),
      permission: z.string().regex(PERMISSION, "must be lower-case letters, digits and dashes").optional(),
    })
    .optional(),
});

export function unsupportedAction(type: string): string {
  return type.startsWith("xstate.")
    ? `${type.slice("xstate.".length)} needs live actors, and a flow has none. Invoke an effect instead.`
    : `the action "${type}" would never run, as a step is pure. Use assign(), raise() or say(), or invoke an effect.`;
}

function actionProblems(flow: Flow, action: unknown, fields: string[]): string[] {
  const type = typeof action === "string" ? action : (Object(action).type as string | undefined);
  if ([ENTERED, LEAVING, LEFT, TAKEN, HANG_UP].includes(type ?? "")) return [];
  if (type === TRANSFER)
    return notAmong("a target", String(Object(action).params?.target), flow.targets.keys());
  if (type === SAY) {
    const text: unknown = Object(action).params?.text;
    return typeof text === "string" || text instanceof Wording
      ? templateProblems(text, fields)
      : ["say() takes a string."];
  }
  if (type === SET_LANGUAGE)
    return notAmong(
      "one of the flow's languages",
      String(Object(action).params?.locale),
      flow.languages.keys(),
    );
  const named = typeof action === "function" ? undefined : flow.machine.implementations.actions[type ?? ""];
  if (named) return actionProblems(flow, named, fields);
  if (PURE_ACTIONS.includes(type ?? "")) return [];
  return [unsupportedAction(type ?? (Object(action).name || "(anonymous)"))];
}

function transitionProblems(flow: Flow, transition: AnyTransitionDefinition, fields: string[]): string[] {
  const { guard } = transition;
  const guardName = typeof guard === "string" ? guard : isRecord(guard) ? String(guard.type) : undefined;
  const refusal: unknown = transition.meta?.refusal;
  return [
    ...transition.actions.flatMap((action) => actionProblems(flow, action, fields)),
    ...(guardName ? notAmong("a guard", guardName, Object.keys(flow.machine.implementations.guards)) : []),
    ...(typeof refusal === "string" ? templateProblems(refusal, fields) : []),
    // XState ignores a misspelt "guard", which would leave the transition wide open.
    ...Object.keys(transition)
      .filter((key) => !ADDED_BY_XSTATE.includes(key))
      .flatMap((key) => notAmong("a key of a transition", key, TRANSITION_KEYS)),
  ];
}

function eventProblems(flow: Flow, event: string): string[] {
  if (event.includes("*")) return [`"${event}" is a wildcard. Name each action, so that it can be offered.`];
  if (event === RANG_BACK && !flow.identity)
    return [`${RANG_BACK} is sent only to a verified caller, so the flow needs an identity function.`];
  if (event.startsWith("call.")) return notAmong("a call event", event, CALL_EVENTS);
  // Other lower-case events are the machine's own, from raise().
  return /^[A-Z]/.test(event) ? notAmong("a declared action", event, flow.actions.keys()) : [];
}

function keyProblems(flow: Flow, leaf: AnyStateNode): string[] {
  const keyed = [...flow.actions].filter(([name, { key }]) => key && candidates(leaf, name).length > 0);
  return keyed.flatMap(([name, { key }], at) => {
    const twin = keyed.slice(0, at).find(([, other]) => other.key === key);
    return twin ? [`${twin[0]} and ${name} both have the key ${key}. Give one another key.`] : [];
  });
}

function consentProblems(flow: Flow, leaf: AnyStateNode): string[] {
  const asked = [...flow.actions].filter(([name, it]) => it.consent && candidates(leaf, name).length > 0);
  const [first, second] = asked.map(([name]) => name);
  if (second) return [`${first} and ${second} are both consent actions, so a yes could mean either.`];
  return first && !speakerOf(leaf)?.mustHear
    ? [`${first} is a consent action, so the state needs a say text with mustHear: true.`]
    : [];
}

function approvalProblems(node: AnyStateNode, fields: string[]): string[] {
  const { approval } = metaOf(node);
  if (!approval) return [];
  const decided = allNodes(node).some((it) =>
    OPERATOR_EVENTS.some((event) => candidates(it, event).length > 0),
  );
  return [
    ...templateProblems(approval.title, fields),
    ...[...(approval.show ?? []), ...(approval.modelWords ?? [])].flatMap((field) =>
      notAmong("a context field", field, fields),
    ),
    ...Object.keys(node.config.on ?? {})
      .filter((event) => event.startsWith("operator."))
      .flatMap((event) => notAmong("an operator's event", event, OPERATOR_EVENTS)),
    ...(decided ? [] : [`it has an approval, and takes neither ${OPERATOR_EVENTS.join(" nor ")}.`]),
  ];
}

function upgradeProblems(flow: Flow): string[] {
  const taken = versionsTaken(flow);
  return [...flow.upgrades.keys()].flatMap((from) => {
    if (from >= flow.version)
      return [`upgrades.${from}: it must start from a version below ${flow.version}.`];
    return taken.includes(from)
      ? []
      : [`upgrades.${from}: there is no upgrade from ${Number(taken.at(-1)) - 1} to follow it.`];
  });
}

function stateProblems(flow: Flow, node: AnyStateNode, fields: string[]): string[] {
  const shape = describeIssues(stateMeta.safeParse(metaOf(node)).error, ["meta"]);
  if (shape.length > 0) return shape;
  const misplaced = misplacedParts(flow, node, fields);
  if (misplaced.length > 0) return misplaced;
  const { instructions, say, mustHear, prompt, reveal = [], tools = [] } = metaOf(node);
  const initial = node.config.initial;
  return [
    ...Object.keys(node.config).flatMap((key) => notAmong("a key of a state", key, STATE_KEYS)),
    ...(typeof initial === "string" ? notAmong("a state here", initial, Object.keys(node.states)) : []),
    ...[instructions, say, prompt].flatMap((text) => templateProblems(text ?? "", fields)),
    ...(mustHear && !String(say ?? "").trim() ? ["mustHear needs a say text beside it."] : []),
    ...(mustHear && node.invoke.length > 0
      ? ["its effect could end before its mustHear text. Give each a state."]
      : []),
    ...reveal.flatMap((field) => notAmong("a context field", field, fields)),
    ...approvalProblems(node, fields),
    ...tools.flatMap((tool) => notAmong("a look-up", tool, flow.tools.keys())),
    ...Object.keys(node.config.on ?? {}).flatMap((event) => eventProblems(flow, event)),
    ...[...node.entry, ...node.exit].flatMap((action) => actionProblems(flow, action, fields)),
    ...transitionsFrom(node).flatMap((transition) => transitionProblems(flow, transition, fields)),
    ...node.invoke.flatMap(({ src }) =>
      typeof src === "string" && !src.startsWith("xstate.")
        ? notAmong("an effect", src, flow.effects.keys())
        : ["invoke.src must be the name of an effect. Inline actors and child machines are not supported."],
    ),
    ...(isLeaf(node) ? [...keyProblems(flow, node), ...consentProblems(flow, node)] : []),
  ];
}

export function contextFields(flow: Flow): string[] {
  const { machine } = flow;
  const { context } = machine.config;
  return Object.keys(isRecord(context) ? context : initialTransition(machine, trialOpening(flow))[0].context);
}

export function machineProblems(flow: Flow): string[] {
  const fields = contextFields(flow);
  const listed = [...flow.actions.keys()].flatMap((action) =>
    effectsListedBy(flow, action)
      .flatMap((effect) => notAmong("an effect", effect, flow.effects.keys()))
      .map((problem) => `actions.${action}.consent: ${problem}`),
  );
  const states = allNodes(flow.machine.root).flatMap((node) =>
    stateProblems(flow, node, fields).map(
      (problem) => `${node.parent ? `state ${dottedName(node)}` : "machine"}: ${problem}`,
    ),
  );
  return [...listed, ...upgradeProblems(flow), ...states];
}
