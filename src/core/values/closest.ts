import { codeDistance } from "./code-distance.ts";
import { KEYED_NAME } from "./name.ts";
import { isKeyedFrom, nameDistance } from "./name-distance.ts";
import { fold } from "./tokens.ts";

const MAX_LENGTH = 100;
/** A match this close to the best is as likely to be the one that was meant. */
const NEAR_TIE = 0.45;

const compact = (text: string): string => fold(text).replace(/[^\p{L}\p{M}\p{N}]/gu, "");

/** It has a digit, or is capitals without a space. */
const isCode = (known: string): boolean => /\d|^[A-Z-]+$/.test(known);

function distanceOf(heard: string, known: string): number | undefined {
  if (isCode(known)) return codeDistance(compact(heard).toUpperCase(), compact(known).toUpperCase());
  if (KEYED_NAME.test(heard)) return isKeyedFrom(heard, known) ? 0 : undefined;
  return /\d/.test(heard) ? undefined : nameDistance(heard, known);
}

/**
 * The known names or codes that a caller may have meant, the nearest first. Several mean that the caller
 * must be asked, and none that nothing is near. A match finds a record; it does not prove who is calling.
 *
 * @example closest("Anna Ruis", ["Ana Ruiz", "Ana Diaz"]) // ["Ana Ruiz"]
 */
export function closest(heard: string, known: readonly string[]): string[] {
  const wanted = heard.length > MAX_LENGTH ? "" : compact(heard);
  if (!wanted) return [];
  const records = [...new Set(known)].filter((record) => record.length <= MAX_LENGTH);
  const exact = records.filter((record) => compact(record) === wanted);
  if (exact.length > 0) return exact;
  const near = records
    .map((record) => ({ record, cost: distanceOf(heard, record) ?? Number.POSITIVE_INFINITY }))
    .filter(({ cost }) => Number.isFinite(cost))
    .sort((a, b) => a.cost - b.cost);
  return near.filter(({ cost }) => cost <= (near[0]?.cost ?? 0) + NEAR_TIE).map(({ record }) => record);
}
