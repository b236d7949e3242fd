import { MAX_TURN, tokensOf } from "./transcript.ts";

const LOCAL_DATE_TIME = /(\d{4}-\d\d-\d\d)T(\d\d:\d\d)(?::\d\d(?:\.\d+)?)?(?![\dZ+-]|[:.]\d)/gi;
const HOUR_WITH_H = /\b(\d\d?)h(\d\d)\b/gi;

/** The only letters that may touch a number. */
const AFFIX =
  /(?<=\d)(?:st|nd|rd|th|º|e?ro|[ap]\.?m|h(?:rs?|s)?|o['’]?clock|ish|usd|d[oó]ll?are?s?|bucks?|cents?|days?|weeks?)(?![\p{L}\d])|\b(?:id|pin|number|usd|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)(?=\d)/giu;
const MIXED = /\d\p{L}|\p{L}\d|\p{No}/u;

/** The tokens in which numbers are looked for. No part of "1e3", "12ab34" or "4½" is a number. */
export function numberTokensOf(text: string): string[] {
  if (text.length > MAX_TURN) return [];
  return tokensOf(
    text
      .replace(LOCAL_DATE_TIME, "$1 $2")
      .replace(HOUR_WITH_H, "$1:$2")
      .replace(/\S*[\p{L}\p{N}]/gu, (word) => (MIXED.test(word.replace(AFFIX, " ")) ? "unreadable" : word)),
  );
}
