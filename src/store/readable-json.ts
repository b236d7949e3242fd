/**
 * A `json` column on which operators are safe. They fail on a document with \u0000 or a lone surrogate anywhere
 * in it, so those become other characters. `JSON.stringify` escapes no surrogate that has its pair.
 */
export function readable(column: string): string {
  return String.raw`replace(replace(${column}::text, E'\\u0000', E'\\ufffd'), E'\\ud', E'\\ue')::json`;
}
