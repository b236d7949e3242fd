import { isRecord } from "../core/json.ts";
import type { Fault, Path } from "./faults.ts";

/** As much of a dotted path as is in the document, in which a key can itself hold dots. */
function follow(value: unknown, dotted: string): Path {
  const key = Object.keys(Object(value))
    .filter((it) => typeof value === "object" && `${dotted}.`.startsWith(`${it}.`))
    .sort((a, b) => b.length - a.length)[0];
  return key === undefined ? [] : [key, ...follow(Object(value)[key], dotted.slice(key.length + 1))];
}

/** Every key and text in a part of the document. The states within a state answer for themselves. */
function wordsIn(value: unknown, path: Path): { word: string; path: Path }[] {
  if (typeof value === "string") return [{ word: value, path }];
  return Object.entries(isRecord(value) || Array.isArray(value) ? value : {}).flatMap(([key, item]) =>
    key === "states" ? [] : [{ word: key, path: [...path, key] }, ...wordsIn(item, [...path, key])],
  );
}

function narrowed(document: object, path: Path, cause: string): Path {
  const words = wordsIn(
    path.reduce((it, key) => Object(it)[key], document),
    path,
  );
  const [, quoted, field, bare] = /^(?:"(.*?)"(?= [a-z])|(\{\S+\})|(\w+) )/.exec(cause) ?? [];
  const exact = words.findLast(({ word }) => word === (quoted ?? bare));
  return (exact ?? words.find(({ word }) => field && word.includes(field)))?.path ?? path;
}

/** Finds what one of `defineFlow`'s problems is about: it starts with a state or a path, and then the name at fault. */
export function placeProblem(document: object, problem: string): Fault {
  const [, state, rest = problem] = /^(?:state (\S+)|machine): (.*)$/s.exec(problem) ?? [];
  const holder = state
    ? `machine.states.${state.replaceAll(".", ".states.")}`
    : rest === problem
      ? ""
      : "machine";
  const [, part = "", cause = rest] = /^([\w$-]+(?:\.[^:]+)?): (.*)$/s.exec(rest) ?? [];
  const dotted = [holder, part].filter(Boolean).join(".");
  const path = follow(document, dotted);
  if (path.length === 0) return { path, cause: problem };
  const beyond = holder ? "" : dotted.slice(path.join(".").length + 1);
  return { path: narrowed(document, path, cause), cause: beyond ? `${beyond}: ${cause}` : cause };
}
