import type { Lookup, MastraTool } from "../../core/definition.ts";
import type { Effect } from "../../core/effect.ts";
import type { Saga } from "../../core/saga.ts";
import { paramsSchema } from "../../core/values/params.ts";
import { type Registry, usableEffects } from "../../data/registry.ts";

const FIRST_PARAMETER = /^[\w\s]*\(\s*(?:\{([^{}]*)\}|(\w+))/;

/** Types are gone by now, so the fields are read from the source, of which nothing else is given away. */
function fieldsRead(run: (...args: never[]) => unknown): string[] {
  const source = String(run).replace(
    /\/\*.*?\*\/|^\s*\/\/.*?$|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/gms,
    "",
  );
  const [, pattern, whole] = FIRST_PARAMETER.exec(source) ?? [];
  const found = whole
    ? source.matchAll(new RegExp(`(?<![\\w.])${whole}\\??\\.(\\w+)`, "g"))
    : (pattern ?? "").matchAll(/(?:^|,)\s*([a-z]\w*)/gi);
  return [...new Set([...found].map(([, field = ""]) => field))];
}

function partsOf({ run, outcomes, readOnly }: Effect): object {
  const takes = fieldsRead(run);
  const example = (outcome: unknown): unknown => {
    if (typeof outcome !== "function") return outcome;
    try {
      return outcome(Object.fromEntries(takes.map((field) => [field, `(the input's ${field})`])));
    } catch {
      return "(it depends on the input)";
    }
  };
  const examples = Object.entries(outcomes ?? {}).map(([name, it]) => [name, example(it)]);
  return {
    writes: !readOnly,
    takes,
    outcomes: outcomes ? Object.fromEntries(examples) : "none are declared, so a flow cannot read its result",
  };
}

function effectOf(effect: Effect | Saga): object {
  if (!("steps" in effect)) return partsOf(effect);
  return {
    saga: "Its output has each step's result under the step's name. A step takes the input, and earlier results.",
    steps: Object.fromEntries(effect.steps.map(({ name, run }) => [name, partsOf(run)])),
  };
}

function lookupOf(tool: Lookup | MastraTool): object {
  const { description } = tool;
  if (!("run" in tool)) return { description };
  return { description, readsContext: fieldsRead(tool.run), params: paramsSchema(tool.params ?? {}) };
}

/** What a model is told of a registry, as JSON. It has no code or SQL. */
export function describeRegistry(registry: Registry): string {
  const { tools = {}, descriptions = {} } = registry;
  return JSON.stringify({
    effects: Object.entries(usableEffects(registry)).map(([name, it]) => ({
      name,
      description: descriptions[name],
      ...effectOf(it),
    })),
    lookUps: Object.entries(tools).map(([name, it]) => ({ name, ...lookupOf(it) })),
  });
}
