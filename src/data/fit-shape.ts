import type { z } from "zod";
import { isRecord } from "../core/json.ts";
import { notAmong } from "../core/unknown-name.ts";
import { listOf } from "../core/words.ts";
import { type Fault, type Path, refusal } from "./faults.ts";
import { keyOf, type Tree } from "./tree.ts";

type Issue = z.core.$ZodIssue;
type Misfit = Fault & { wantsText?: boolean };

const KINDS: Record<string, string> = {
  string: "a text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map of keys and values",
  record: "a map of keys and values",
};

const at = (value: unknown, path: Path): unknown => path.reduce((it, key) => Object(it)[key], value);

function wrongKind(path: Path, expected: string[], found: unknown): Misfit {
  const kinds = listOf([...new Set(expected.map((it) => KINDS[it] ?? it))], "or");
  const cause = found === undefined ? `is missing. It must be ${kinds}.` : `must be ${kinds}.`;
  return { path, cause, wantsText: expected.includes("string") };
}

/** The kinds of value that a branch of a union is for, if it failed for being given another. */
function kindsWanted([issue]: Issue[], found: unknown): string[] | undefined {
  if (!issue || issue.path.length > 0) return undefined;
  if (issue.code === "invalid_type") return [issue.expected];
  if (issue.code === "invalid_value" && typeof issue.values[0] !== typeof found)
    return [typeof issue.values[0]];
  if (issue.code !== "invalid_union") return undefined;
  const inner = issue.errors.map((branch) => kindsWanted(branch, found));
  return inner.length > 0 && inner.every((it) => it !== undefined) ? inner.flat() : undefined;
}

function misfitsOf(issues: Issue[], within: Path, root: unknown): Misfit[] {
  return issues.flatMap((issue): Misfit[] => {
    const path = [...within, ...(issue.path as Path)];
    const found = at(root, path);
    const kinds = kindsWanted([{ ...issue, path: [] }], found);
    if (kinds && issue.code !== "invalid_value") return [wrongKind(path, kinds, found)];
    // Every union here has one branch for each kind of value, and only that branch's faults are of use.
    const meant = issue.code === "invalid_union" && issue.errors.find((it) => !kindsWanted(it, found));
    if (meant) return misfitsOf(meant, path, root);
    if (issue.code === "unrecognized_keys") {
      const known = issue.message.split(" ");
      return issue.keys.flatMap((key) =>
        notAmong("a key here", key, known).map((cause) => ({ path: [...path, key], cause })),
      );
    }
    const cause = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? "") : issue.message;
    return [{ path, cause: `${cause}.`, wantsText: kinds?.includes("string") }];
  });
}

const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === "unrecognized_keys") return Object.keys(Object(issue.inst).shape ?? {}).join(" ");
  if (issue.code === "invalid_value") return `must be ${listOf(issue.values.map(String), "or")}`;
  if (issue.code === "too_small")
    return issue.origin === "number" ? `must be at least ${issue.minimum}` : "is empty";
  if (issue.code === "too_big")
    return `can ${issue.origin === "number" ? "be" : "have"} at most ${issue.maximum}`;
  const options: unknown = Object(issue).options;
  return Array.isArray(options) ? `must be ${listOf(options.map(String), "or")}` : undefined;
};

function numberFaults({ value, spellings }: Tree): Fault[] {
  return [...spellings.values()].flatMap(({ path, written }) => {
    const read = at(value, path);
    if (typeof read !== "number") return [];
    const changed = /^(\+|-?0\d)/.test(written) || !(Math.abs(read) <= Number.MAX_SAFE_INTEGER);
    return changed
      ? { path, cause: `${written} cannot be kept as a number. For a text, put it in quotes.` }
      : [];
  });
}

/** The tree's value, once it has the shape. A number or boolean where a text belongs becomes what was written. */
export function fitShape<T>(shape: z.ZodType<T>, tree: Tree): T {
  const misfits = (): Misfit[] =>
    misfitsOf(shape.safeParse(tree.value, { error: wording }).error?.issues ?? [], [], tree.value);
  const first = misfits();
  for (const { path, wantsText } of first) {
    const written = wantsText && tree.spellings.get(keyOf(path))?.written;
    const holder = at(tree.value, path.slice(0, -1));
    if (written && (isRecord(holder) || Array.isArray(holder)))
      Reflect.set(holder, String(path.at(-1)), written);
  }
  const left = first.length > 0 ? misfits() : [];
  const faults = left.length > 0 ? left : numberFaults(tree);
  if (faults.length > 0) throw refusal(tree.locate, faults);
  // What zod returns has its keys in the shape's order, and the document's own must be kept.
  return tree.value as T;
}
