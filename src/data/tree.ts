import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar } from "yaml";
import type { Json } from "../core/json.ts";
import { unreadableAt } from "./decode.ts";
import { type Locate, type Path, refusalAt } from "./faults.ts";
import { MAX_DEFINITION_BYTES, MAX_NESTING, MAX_VALUES } from "./limits.ts";
import { NOT_TEXT, type Syntax, TOO_DEEP, TOO_LARGE, TOO_MANY } from "./parse-text.ts";

export interface Tree {
  value: Json;
  locate: Locate;
  /** The numbers and booleans as they were written, by `keyOf` their paths: 007 may be meant as a text. */
  spellings: Map<string, { path: Path; written: string }>;
}

export const keyOf = (path: Path): string => path.join("\0");

const RESERVED_KEYS = ["__proto__", "constructor", "prototype"];
const TEXT_IN_BRACES = "A text that starts with { must be in quotes.";

/** The document as plain JSON, with its aliases written out. */
export function treeOf({ root, placeAt }: Syntax): Tree {
  const offsets = new Map<string, number>([[keyOf([]), root.range[0]]]);
  const spellings: Tree["spellings"] = new Map();
  const anchors = new Map<string, ParsedNode>();
  const meant = new Map<ParsedNode, ParsedNode | undefined>();
  let [values, characters] = [0, 0];

  function refuse(node: ParsedNode, path: Path, cause: string): never {
    throw refusalAt(placeAt(node.range[0]), { path, cause });
  }

  function textOf(node: Scalar.Parsed, path: Path): string {
    const text = typeof node.value === "string" ? node.value : node.source;
    characters += text.length;
    if (characters > MAX_DEFINITION_BYTES) refuse(node, [], TOO_LARGE);
    return unreadableAt(text) >= 0 ? refuse(node, path, NOT_TEXT) : text.normalize("NFC");
  }

  function keyIn(node: ParsedNode, path: Path, seen: Map<string, Json>): string {
    if (!isScalar(node)) return refuse(node, path, `A key must be a name. ${TEXT_IN_BRACES}`);
    const key = textOf(node, path);
    if (RESERVED_KEYS.includes(key)) refuse(node, path, `"${key}" cannot be a key.`);
    if (key === "<<") refuse(node, path, "Merge keys are not read. Use an alias for a whole value.");
    if (seen.has(key)) refuse(node, path, `"${key}" is given twice. Remove one.`);
    return key;
  }

  function convert(node: ParsedNode | null, path: Path): Json {
    if (!node) return null;
    if (++values > MAX_VALUES) refuse(node, [], TOO_MANY);
    if (path.length > MAX_NESTING) refuse(node, [], TOO_DEEP);
    if (isAlias(node)) {
      // An anchor's name can be used again, so an alias keeps what it meant where it stands.
      if (!meant.has(node)) meant.set(node, anchors.get(node.source));
      const unknown = `There is no anchor &${node.source} above. A text that starts with * must be in quotes.`;
      return convert(meant.get(node) ?? refuse(node, path, unknown), path);
    }
    if (node.anchor && !meant.has(node)) {
      anchors.set(node.anchor, node);
      meant.set(node, node);
    }
    // The parser takes a lone ! for a tag that says nothing, so "! context.ok" would lose its meaning.
    if (node.tag === "!") refuse(node, path, "A value that starts with ! must be in quotes.");
    if (isSeq(node)) return node.items.map((item, at) => child(item, item, [...path, at]));
    if (isMap(node)) {
      const entries = new Map<string, Json>();
      for (const { key, value } of node.items) {
        const name = keyIn(key, path, entries);
        if (!value)
          refuse(
            key,
            path,
            `"${name}" has no value. Put a text in quotes if it starts with {, or has a comma within { }.`,
          );
        entries.set(name, child(key, value, [...path, name]));
      }
      return Object.fromEntries(entries);
    }
    if (typeof node.value !== "number" && typeof node.value !== "boolean")
      return node.value === null ? null : textOf(node, path);
    if (!Number.isFinite(Number(node.value))) refuse(node, path, `${node.source} is not a finite number.`);
    spellings.set(keyOf(path), { path, written: node.source });
    return node.value;
  }

  function child(start: ParsedNode, node: ParsedNode | null, path: Path): Json {
    offsets.set(keyOf(path), start.range[0]);
    return convert(node, path);
  }

  const locate: Locate = (path) => {
    const offset = offsets.get(keyOf(path));
    return offset === undefined ? locate(path.slice(0, -1)) : placeAt(offset);
  };
  return { value: convert(root, []), locate, spellings };
}
