import type { AnyStateNode } from "xstate";
import type { Lookup, MastraTool } from "./definition.ts";
import type { Flow } from "./flow.ts";
import type { JsonObject } from "./json.ts";
import { activeNodes, type RunStatus, type Snapshot, stateName } from "./snapshot.ts";
import { candidates, isLeaf, lineage, metaOf } from "./state-nodes.ts";
import { fill } from "./template.ts";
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
  state: string;
  status: RunStatus;
  turn: number;
  instructions: string;
  say: string | undefined;
  prompt: string | undefined;
  context: JsonObject;
  actions: ActionView[];
  lookups: LookupView[];
  /** An effect is running, and the state has no question of its own meanwhile. */
  working: boolean;
  /** The state moves on once its opening words have played. */
  awaitsSpoken: boolean;
  /** How a secret that is being asked for may be given. */
  secret: "keyed" | "spoken" | undefined;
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
  const open = snapshot.status === "active" && snapshot.caller === "present";
  const takes = (event: string): boolean => open && leaves.some((leaf) => candidates(leaf, event).length > 0);
  const join = (texts: (string | undefined)[], between: string): string =>
    [...new Set(texts)].flatMap((text) => (text ? [fill(text, snapshot.context)] : [])).join(between);
  // The innermost state that has words of either kind speaks for its region.
  const speakers = leaves.map((leaf) =>
    lineage(leaf)
      .map(metaOf)
      .find((meta) => meta.say ?? meta.prompt),
  );

  const actions = actionViews(flow, takes);
  const secrets = actions.flatMap(({ params }) =>
    Object.values(params).flatMap(({ secret }) => secret ?? []),
  );
  const revealed = metas.flatMap((meta) => meta.reveal ?? []);
  const tools = open ? metas.flatMap((meta) => meta.tools ?? []) : [];
  const asks = (leaf: AnyStateNode): boolean =>
    leaf.invoke.length === 0 &&
    actions.some(({ name }) => leaf.transitions.has(name) || metaOf(leaf).say || metaOf(leaf).prompt);
  return {
    title: flow.title,
    persona: flow.persona,
    state: stateName(flow, snapshot),
    status: snapshot.status,
    turn: snapshot.turn,
    instructions: join(
      metas.map((meta) => meta.instructions),
      "\n",
    ),
    // No reply follows exact words, so another region's prompt is spoken with them.
    say: speakers.some((meta) => meta?.say)
      ? join(
          speakers.map((meta) => meta?.say ?? meta?.prompt),
          " ",
        )
      : undefined,
    prompt:
      join(
        speakers.map((meta) => meta?.prompt),
        " ",
      ) || undefined,
    context: Object.fromEntries(revealed.map((field) => [field, snapshot.context[field] ?? null])),
    actions,
    lookups: [...flow.tools].filter(([name]) => tools.includes(name)).map(lookupView),
    working: Object.keys(snapshot.effects).length > 0 && !leaves.some(asks),
    awaitsSpoken: takes("call.spoken"),
    secret: secrets.length === 0 ? undefined : secrets.every(({ spoken }) => spoken) ? "spoken" : "keyed",
  };
}

function actionViews(flow: Flow, takes: (event: string) => boolean): ActionView[] {
  const offered = [...flow.actions].filter(([name]) => takes(name));
  const entersValue = offered.some(([, { params }]) => Object.keys(params ?? {}).length > 0);
  // Where no value is being keyed in, every action gets a key, so that a menu always works by keypad.
  const freeKeys = entersValue
    ? []
    : [..."123456789"].filter((key) => offered.every(([, it]) => it.key !== key));
  return offered.map(([name, { description, params = {}, phrases, key }]) => ({
    name,
    description: description ?? spokenName(name),
    params,
    phrases: phrases ?? [spokenName(name)],
    key: key ?? freeKeys.shift(),
    keypadOnly: Object.values(params).some(({ secret }) => secret && !secret.spoken),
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
