import { assign } from "xstate";
import { amendment } from "../core/amendment.ts";
import { isRecord, type Json } from "../core/json.ts";
import { notAmong } from "../core/unknown-name.ts";
import type { Expression } from "./expression/expression.ts";
import type { Scope } from "./expression/restrict.ts";
import { mapValues, type Site } from "./site.ts";

/** Sets some parts of a field, and keeps the rest. */
function settingParts(field: string, parts: Record<string, Expression>): Expression {
  return amendment(field, (held, given) => ({
    ...(isRecord(held) && held),
    ...mapValues(parts, (part) => part(given)),
  }));
}

/** Each key is `field` or `field.part`. */
export function compileAssign(
  values: Record<string, Json>,
  site: Site,
  fields: string[],
  scope: Scope,
): unknown {
  const settings = Object.entries(values).map(([key, value]) => {
    const [field = "", part] = key.split(".");
    const here = site.at(key);
    here.report(notAmong("a context field", field, fields));
    if (part && Object.hasOwn(values, field)) here.report([`All of ${field} is set here too. Remove one.`]);
    return { field, part, compute: here.computed(value, scope) };
  });
  const assigners = [...Map.groupBy(settings, ({ field }) => field)].map(([field, own]) => [
    field,
    own.find(({ part }) => !part)?.compute ??
      settingParts(field, Object.fromEntries(own.map(({ part, compute }) => [part, compute]))),
  ]);
  return assign(Object.fromEntries(assigners));
}
