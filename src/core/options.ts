import type { AnyStateNode } from "xstate";
import {
  type ActionView,
  actionViews,
  type LookupView,
  lookupViews,
  repairViews,
  type Scene,
} from "./action-views.ts";
import type { Flow } from "./flow.ts";
import { actionOf } from "./forms/form.ts";
import type { Language } from "./language.ts";
import { candidates, isLeaf, metaOf } from "./state-nodes.ts";

/** What a caller who is on the line can do in a state. */
export interface Options {
  /** The flow's own. */
  actions: ActionView[];
  repairs: ActionView[];
  lookups: LookupView[];
  /** The state moves on once its opening words have played. */
  awaitsSpoken: boolean;
  /** How a secret that is being asked for may be given. */
  secret: "keyed" | "spoken" | undefined;
}

export const NO_OPTIONS: Options = {
  actions: [],
  repairs: [],
  lookups: [],
  awaitsSpoken: false,
  secret: undefined,
};

/** Those of states with no form, which do not depend on the context. */
const fixed = new WeakMap<readonly AnyStateNode[], Map<Language, Options>>();

export function optionsIn(flow: Flow, nodes: readonly AnyStateNode[], scene: Omit<Scene, "held">): Options {
  const { language, guidance } = scene;
  const known = guidance ? undefined : fixed.get(nodes)?.get(language);
  if (known) return known;

  const leaves = nodes.filter(isLeaf);
  const metas = nodes.map(metaOf);
  const takes = (event: string): boolean => leaves.some((leaf) => candidates(leaf, event).length > 0);
  const held = metas
    .flatMap((meta) => meta.hold ?? [])
    .filter((name) => metas.every(({ form }) => form !== name))
    .map(actionOf);
  const actions = actionViews(flow, takes, { ...scene, held });
  const secrets = actions.flatMap(({ params }) =>
    Object.values(params).flatMap(({ secret }) => secret ?? []),
  );
  const secret =
    secrets.length === 0 ? undefined : secrets.every(({ spoken }) => spoken) ? "spoken" : "keyed";
  const tools = metas.flatMap((meta) => meta.tools ?? []);
  const options: Options = {
    actions,
    repairs: flow.calls ? repairViews(flow, scene, actions, secret === "keyed") : [],
    lookups: lookupViews(flow, language, tools),
    awaitsSpoken: takes("call.spoken"),
    secret,
  };
  if (!guidance && !actions.some(({ form }) => form))
    fixed.set(nodes, (fixed.get(nodes) ?? new Map()).set(language, options));
  return options;
}
