import * as fc from "fast-check";

/** To search further: `FUZZ_SEED=2 FUZZ_TIMES=50 npx vitest run test/fuzz --testTimeout 0`. */
export const runs = (count) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_TIMES ?? 1),
});

export const anyText = fc.oneof(
  fc.string(),
  fc.string({ unit: "binary" }),
  fc.constantFrom("", " ", "\0", "\ud800", "__proto__", "constructor", "toString", "..", '"/><&', "1e999"),
);

export const anyJson = fc.oneof(
  anyText,
  fc.constantFrom(null, true, 0, -1, 0.5, 2 ** 31, 2 ** 53, 1e308, [], {}, { toString: 1, valueOf: 1 }),
  fc.jsonValue({ maxDepth: 2 }),
);

const isTree = (value) => typeof value === "object" && value !== null;

function pathsIn(value) {
  if (!isTree(value)) return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])]);
}

function replaced(value, [key, ...rest], other) {
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = rest.length > 0 ? replaced(value[key], rest, other) : other;
  return copy;
}

/** A good value with one part, at any depth, changed or left out. */
export const withBadPart = (good) =>
  fc.tuple(good, fc.nat(), fc.option(anyJson, { nil: undefined })).map(([value, at, other]) => {
    const paths = pathsIn(value);
    return replaced(value, paths[at % paths.length], other);
  });

const asEscape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
const MARKS = ['"', "\\", "{", "}", ",", ":", "=", " ", "\n", "\0", "é", "A", "0", "-", '\\"', '","x":"'];

/** Other ways to write the same JSON, and ways to hide a second meaning in it, which a shortcut might miss. */
function rewritten(value, other, at) {
  const text = JSON.stringify(value);
  const reversed = (_, it) =>
    isTree(it) && !Array.isArray(it) ? Object.fromEntries(Object.entries(it).reverse()) : it;
  let letters = 0;
  return [
    JSON.stringify(value, null, 1),
    JSON.stringify(value, reversed),
    text.replaceAll("/", "\\/"),
    text.replace(/(?<!\\)"[\w+/=.]+"/g, (word) =>
      word.replace(/[^"]/g, (it) => (letters++ % 40 === at % 40 ? asEscape(it) : it)),
    ),
    // Of two equal keys, the last counts.
    `${text.slice(0, -1)},${JSON.stringify(other).slice(1)}`,
    JSON.stringify({ decoy: other, ...value }),
    JSON.stringify({ ...value, decoy: other }),
    text + JSON.stringify(other),
    text.slice(0, at % text.length),
  ];
}

/** The text of a message: good, written oddly, damaged, or nothing like one. */
export const onTheWire = (good) =>
  fc
    .oneof(
      { weight: 2, arbitrary: good.map((it) => JSON.stringify(it)) },
      { weight: 4, arbitrary: withBadPart(good).map((it) => JSON.stringify(it)) },
      {
        weight: 5,
        arbitrary: fc.tuple(good, good, fc.nat(), fc.nat()).map(([value, other, at, way]) => {
          const ways = rewritten(value, other, at);
          return ways[way % ways.length];
        }),
      },
      {
        weight: 5,
        arbitrary: fc
          .tuple(good, fc.nat(), fc.nat(1), fc.constantFrom("", ...MARKS))
          .map(([value, place, cut, mark]) => {
            const text = JSON.stringify(value);
            const at = place % text.length;
            return text.slice(0, at) + mark + text.slice(at + cut);
          }),
      },
      { weight: 1, arbitrary: fc.oneof(anyText, fc.json({ maxDepth: 2 })) },
    )
    .map((text) => text.toWellFormed());

export function jsonIn(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const someAudio = fc
  .oneof(fc.uint8Array({ maxLength: 12 }), fc.uint8Array({ minLength: 160, maxLength: 160 }))
  .map((bytes) => Buffer.from(bytes).toString("base64"));
