import type { Locale } from "../language.ts";
import { COMMON, FILLERS, PARTICLES } from "./common-words.ts";
import { type Piece, piecesOf } from "./email-pieces.ts";
import { correctedAt, negatedAt, setOf, tokensOf } from "./tokens.ts";

export interface Address {
  address: string;
  /** It could be written in another way too. */
  unclear: boolean;
}

/** Words that come just before an address. */
const LEADS =
  setOf(`is it's its that's was be email mail email's address to use try write contact and or not isn't
  es era correo electronico direccion al use sino`);
/** In Spanish these are words between words, and letters elsewhere. */
const SPANISH_LEADS = setOf("a y o");
const MAX_WORDS_IN_A_ROW = 3;
const ENDINGS = /^(com|org|net|edu|gov|es|mx)$/;

const isAt = (piece?: Piece): boolean => piece?.text === "@";
const isSign = (piece?: Piece): boolean => piece?.kind === "sign";
const isSpelt = (piece?: Piece): boolean => piece?.kind === "letters" || piece?.kind === "digits";
const isCommon = ({ kind, text }: Piece): boolean => kind === "word" && COMMON.has(text.replaceAll("'", ""));
const isLead = ({ kind, text }: Piece): boolean => kind === "word" && (LEADS.has(text) || FILLERS.has(text));
const textOfAll = (pieces: readonly Piece[]): string => pieces.map(({ text }) => text).join("");

/** People pause at a sign and while they spell. Any other pause is the edge of the address. */
function adjoins(left: Piece, right: Piece): boolean {
  if (!right.pause || isSign(left) || isSign(right) || right.kind === "digits") return true;
  return left.kind === "letters" || (isSpelt(right) && left.kind === "digits" && left.text.length === 1);
}

function localPart(pieces: readonly Piece[], at: number, locale: Locale): Piece[] {
  let from = at;
  for (; from > 0; from--) {
    const [before, left, right] = [pieces[from - 2], pieces[from - 1] as Piece, pieces[from] as Piece];
    if (isAt(left) || !adjoins(left, right)) break;
    if (isSign(left) || isSign(right) || (isSign(before) && !isAt(before) && !right.pause)) continue;
    const verb =
      before !== undefined && (before.kind === "word" || before.kind === "written") && !isLead(before);
    const word =
      locale === "es" && left.form === "plain" && SPANISH_LEADS.has(left.text) && verb && !isSpelt(right);
    if (isLead(left) || word) break;
    // No word runs on into an address that is written out whole.
    if (right.kind === "written" && right.at === pieces[at]?.at && left.kind === "word") break;
  }
  if (isAt(pieces[from - 1]) && pieces[from - 1]?.at === pieces[at]?.at) return [];
  const local = pieces.slice(from, at);
  // "Find us at example dot com" holds no address.
  return local.length > 1 && local.every(isCommon) ? [] : local;
}

/** The pieces between two signs, if they can be one name of a domain. */
function isLabel(pieces: readonly Piece[]): boolean {
  const words = pieces.filter((piece) => !isSpelt(piece));
  const unbroken = pieces.every((piece, n) => n === 0 || adjoins(pieces[n - 1] as Piece, piece));
  return (
    pieces.length > 0 &&
    unbroken &&
    words.length <= MAX_WORDS_IN_A_ROW &&
    !(pieces.length > 1 && words.some(isLead))
  );
}

function domainPart(pieces: readonly Piece[], at: number): Piece[] {
  let from = at + 1;
  for (;;) {
    const sign = pieces.findIndex((piece, n) => n >= from && isSign(piece));
    if (sign < 0 || !isLabel(pieces.slice(from, sign))) break;
    // The first "at" of "reach me at jane dot doe at example dot com" is only a word.
    if (isAt(pieces[sign])) {
      if (pieces.slice(sign).some(({ text }) => text === ".") && !startsAnother(pieces.slice(from, sign)))
        return [];
      break;
    }
    if (from > at + 1 && startsAnother(pieces.slice(from, sign))) break;
    from = sign + 1;
  }
  // The last name is one word, or is spelt. What follows it is the rest of the sentence.
  let end = from + 1;
  while (pieces[from]?.kind === "letters" && pieces[end]?.kind === "letters") end++;
  return pieces.slice(at + 1, end);
}

/** Whether an address ends within these pieces and another starts: "com o jane". */
function startsAnother(pieces: readonly Piece[]): boolean {
  return pieces.filter((piece) => !isSpelt(piece)).length > 1 && ENDINGS.test(pieces[0]?.text ?? "");
}

/** Every address in a transcript. One that is negated is undefined. */
export function findAddresses(text: string, locale: Locale): (Address | undefined)[] {
  const tokens = tokensOf(text);
  const pieces = piecesOf(tokens, locale);
  return pieces.flatMap((piece, at) => {
    if (!isAt(piece)) return [];
    const [local, domain] = [localPart(pieces, at, locale), domainPart(pieces, at)];
    if (local.length === 0 || !textOfAll(domain).includes(".")) return [];
    if (negatedAt(tokens, local[0]?.at ?? 0, locale)) return [undefined];
    // Nothing shows where the sentence stops and the address starts.
    const runOn = local.some((it, n) => {
      const joined =
        it.kind === "word" &&
        local[n + 1] !== undefined &&
        !isSign(local[n + 1]) &&
        local[n + 1]?.kind !== "digits";
      const row = local
        .slice(n, n + MAX_WORDS_IN_A_ROW + 1)
        .filter(({ kind, text }) => kind === "word" && !PARTICLES.has(text));
      return (
        row.length > MAX_WORDS_IN_A_ROW || (joined && isCommon(it) && (n === 0 || !PARTICLES.has(it.text)))
      );
    });
    // "Dot com, sorry, dot org".
    const mended = correctedAt(tokens, pieces[at + domain.length + 1]?.at ?? tokens.length, locale);
    const isMended = pieces.some((it) => it.at === mended && (isSign(it) || ENDINGS.test(it.text)));
    const unclear = runOn || isMended || [...local, ...domain].some((it) => it.unclear);
    return [{ address: `${textOfAll(local)}@${textOfAll(domain)}`, unclear }];
  });
}
