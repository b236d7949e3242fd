import type { AnyStateNode } from "xstate";
import type { Parting } from "./call-control.ts";
import { type ReadBack, readBackOf } from "./consent.ts";
import type { Lookup, MastraTool, StateMeta } from "./definition.ts";
import { FlowError } from "./errors.ts";
import type { Flow } from "./flow.ts";
import type { JsonObject } from "./json.ts";
import { BUILT_IN, type Language } from "./language.ts";
import { REPAIRS } from "./repair.ts";
import { activeNodes, languageOf, type RunStatus, type Snapshot, stateName } from "./snapshot.ts";
import { candidates, isLeaf, metaOf, speakerOf } from "./state-nodes.ts";
import { fill, valuesIn } from "./template.ts";
import { paramsSchema } from "./values/params.ts";
import type { Params } from "./values/value.ts";
import { spokenName } from "./words.ts";

export interface ActionView {
  name: string;
  description: string;
  params: Params;
  phrases: readonly string[];
  key: string | undefined;
  /** It takes a secret that may not be spoken, so no model can send it. */
  keypadOnly: boolean;
  consent: boolean;
}

export interface LookupView {
  name: string;
  description: string;
  /** Undefined for a Mastra tool, which checks its own input. */
  params: Params | undefined;
  phrases: readonly string[];
  schema: JsonObject;
}

/** All that a voice model may know of a run. */
export interface View {
  title: string;
  persona: string;
  language: Language;
  /** How long a pause ends the caller's turn, where that is not the usual. */
  pauseMs: number | undefined;
  state: string;
  status: RunStatus;
  turn: number;
  instructions: string;
  say: string | undefined;
  /** Set when `say` must be heard. */
  readBack: ReadBack | undefined;
  heard: boolean;
  prompt: string | undefined;
  context: JsonObject;
  /** The flow's own. */
  actions: ActionView[];
  repairs: ActionView[];
  lookups: LookupView[];
  /** An effect is running, and the state has no question of its own meanwhile. */
  working: boolean;
  awaitsOperator: boolean;
  /** The state moves on once its opening words have played. */
  awaitsSpoken: boolean;
  /** How a secret that is being asked for may be given. */
  secret: "keyed" | "spoken" | undefined;
  parting: Parting | undefined;
}

// Snapshots are never changed in place, and one step asks for the same view several times.
const views = new WeakMap<Snapshot, { flow: Flow; view: View }>();

export function viewOf(flow: Flow, snapshot: Snapshot): View {
  const known = views.get(snapshot);
  if (known?.flow === flow) return known.view;
  const view = buildView(flow, snapshot);
  views.set(snapshot, { flow, view });
  return view;
}

function buildView(flow: Flow, snapshot: Snapshot): View {
  const nodes = snapshot.status === "parked" ? [] : activeNodes(flow, snapshot);
  const leaves = nodes.filter(isLeaf);
  const metas = nodes.map(metaOf);
  const { parting } = snapshot;
  const language = languageOf(flow, snapshot);
  const open = snapshot.status === "active" && snapshot.caller === "present" && !parting;
  const takes = (event: string): boolean => open && leaves.some((leaf) => candidates(leaf, event).length > 0);
  const join = (texts: (string | undefined)[], between: string): string =>
    [...new Set(texts)]
      .flatMap((text) => (text ? [fill(language.translate(text), snapshot.context)] : []))
      .join(between);
  const actions = actionViews(flow, language, takes);
  const speakers = parting?.aside ? [] : speakersOf(leaves, actions);
  // No reply follows exact words, so another region's prompt is spoken with them.
  const exact = speakers.some((meta) => meta?.say) ? speakers.map((meta) => meta?.say ?? meta?.prompt) : [];
  const say = join(exact, " ") || undefined;
  const readBack =
    say && speakers.some((meta) => meta?.mustHear)
      ? readBackOf(say, valuesIn(exact.join(" "), snapshot.context))
      : undefined;

  const secrets = actions.flatMap(({ params }) =>
    Object.values(params).flatMap(({ secret }) => secret ?? []),
  );
  const secret =
    secrets.length === 0 ? undefined : secrets.every(({ spoken }) => spoken) ? "spoken" : "keyed";
  const revealed = metas.flatMap((meta) => meta.reveal ?? []);
  const tools = open ? metas.flatMap((meta) => meta.tools ?? []) : [];
  const asks = (leaf: AnyStateNode): boolean =>
    leaf.invoke.length === 0 &&
    actions.some(({ name }) => leaf.transitions.has(name) || metaOf(leaf).say || metaOf(leaf).prompt);
  return {
    title: flow.title,
    persona: flow.persona,
    language,
    pauseMs: metas.findLast((meta) => meta.pauseMs)?.pauseMs,
    state: stateName(flow, snapshot),
    status: snapshot.status,
    turn: snapshot.turn,
    instructions: join(
      metas.map((meta) => meta.instructions),
      "\n",
    ),
    say,
    readBack,
    heard: snapshot.heard?.turn === snapshot.turn,
    prompt:
      join(
        speakers.map((meta) => meta?.prompt),
        " ",
      ) || undefined,
    context: Object.fromEntries(revealed.map((field) => [field, snapshot.context[field] ?? null])),
    actions,
    repairs: open ? repairViews(language, actions, secret === "keyed") : [],
    lookups: [...flow.tools].filter(([name]) => tools.includes(name)).map(lookupView),
    working: Object.values(snapshot.effects).some(({ detached }) => !detached) && !leaves.some(asks),
    awaitsOperator: snapshot.approval !== undefined,
    awaitsSpoken: takes("call.spoken"),
    secret,
    parting,
  };
}

/** While consent is asked for, its text comes last and no other region asks anything: a yes must have one meaning. */
function speakersOf(leaves: AnyStateNode[], actions: ActionView[]): (StateMeta | undefined)[] {
  const [consent, second] = actions.filter((action) => action.consent);
  if (!consent) return leaves.map(speakerOf);
  if (second)
    throw new FlowError(`${consent.name} and ${second.name} are both open, so a yes could mean either.`);
  const asks = (leaf: AnyStateNode): boolean => candidates(leaf, consent.name).length > 0;
  return [...leaves.filter((leaf) => !asks(leaf)), ...leaves.filter(asks)]
    .map(speakerOf)
    .filter((meta) => meta?.mustHear);
}

function actionViews(flow: Flow, language: Language, takes: (event: string) => boolean): ActionView[] {
  const offered = [...flow.actions].filter(([name]) => takes(name));
  const entersValue = offered.some(([, { params }]) => Object.keys(params ?? {}).length > 0);
  // Where no value is being keyed in, every action gets a key, so that a menu always works by keypad.
  const freeKeys = entersValue
    ? []
    : [..."123456789"].filter((key) => offered.every(([, it]) => it.key !== key));
  const ownYes = language.phrases.yes.slice(BUILT_IN[language.locale].phrases.yes.length);
  return offered.map(([name, { description, params = {}, phrases, key, consent }]) => ({
    name,
    description: description ?? spokenName(name),
    params,
    phrases: consent ? [...(phrases ?? ["yes"]), ...ownYes] : (phrases ?? [spokenName(name)]),
    key: key ?? freeKeys.shift(),
    keypadOnly: Object.values(params).some(({ secret }) => secret && !secret.spoken),
    consent: consent !== undefined,
  }));
}

function repairViews(language: Language, actions: ActionView[], keypadOnly: boolean): ActionView[] {
  return Object.entries(REPAIRS).map(([name, repair]) => ({
    name,
    description: repair.description,
    params: {},
    phrases: language.phrases[repair.phrases],
    key: "key" in repair && actions.every(({ key }) => key !== repair.key) ? repair.key : undefined,
    keypadOnly,
    consent: false,
  }));
}

interface StandardSchema {
  "~standard"?: { jsonSchema?: { input(options: { target: string }): JsonObject } };
}

function lookupView([name, tool]: [string, Lookup | MastraTool]): LookupView {
  const { description } = tool;
  const phrases = [spokenName(name).replace(/^(get|list|find) /, "")];
  if ("run" in tool) {
    const params = tool.params ?? {};
    return { name, description, params, phrases: tool.phrases ?? phrases, schema: paramsSchema(params) };
  }
  const standard = (tool.inputSchema as StandardSchema | undefined)?.["~standard"];
  const { $schema: _, ...schema } = standard?.jsonSchema?.input({ target: "draft-07" }) ?? paramsSchema({});
  return { name, description, params: undefined, phrases, schema };
}
