import type { Json } from "../../api/json.ts";

/** Each plain value inside `value`, by a path such as `customer.accounts[0]`. An empty list or object counts as one. */
export function leavesOf(value: Json, path = ""): [string, Json][] {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return [[path, value]];
  return entries.flatMap(([key, it]) => {
    const plain = /^[^.[\]"]+$/.test(key) && !Array.isArray(value);
    return leavesOf(
      it,
      plain ? `${path}${path && "."}${key}` : `${path}[${Array.isArray(value) ? key : JSON.stringify(key)}]`,
    );
  });
}

/** The leaves of `after` that `before` has otherwise or not at all, and as null those that are gone. */
export function changedLeaves(before: Json, after: Json): [string, Json][] {
  const [then, now] = [new Map(leavesOf(before)), new Map(leavesOf(after))];
  const within = (inner: string, outer: string): boolean =>
    inner.startsWith(outer) && /^($|[.[])/.test(inner.slice(outer.length));
  const filled = (path: string): boolean =>
    [...now.keys()].some((it) => within(it, path) || within(path, it));
  return [
    ...[...now].filter(([path, it]) => JSON.stringify(it) !== JSON.stringify(then.get(path))),
    ...[...then.keys()].filter((path) => !filled(path)).map((path): [string, Json] => [path, null]),
  ];
}
