import type { Locale } from "../language.ts";
import { ALSO_PEOPLE, ALSO_WORDS } from "./alphabets.ts";
import { COMMON } from "./common-words.ts";
import { endOfSpellingCue, opensClause, type Spelt, speltAt } from "./spelling.ts";
import { endOfAny, fold, type Token } from "./tokens.ts";

/** What some words of a transcript would be within an address. */
export interface Piece {
  /** `written` is a word that touches a sign, as in "jane.doe", and so cannot belong to the sentence. */
  kind: "word" | "written" | "letters" | "digits" | "sign";
  text: string;
  /** The index of its first token. */
  at: number;
  pause: boolean;
  /** It could be written in more than one way. */
  unclear?: boolean;
  form?: Spelt["form"];
}

/** Callers mix the languages here, so all of these are understood in either. */
const SIGNS: Record<string, readonly string[]> = {
  "@": ["at", "at sign", "at symbol", "arroba"],
  ".": ["dot", "period", "point", "full stop", "punto"],
  _: ["underscore", "under score", "guion bajo", "barra baja", "raya baja", "subguion"],
  "-": ["dash", "hyphen", "minus", "guion", "guion medio", "guion alto"],
  "+": ["plus", "plus sign", "mas", "signo mas"],
  "'": ["apostrophe", "apostrofo", "apostrofe"],
};

const ASIDES = [
  "um",
  "uh",
  "all one word",
  "one word",
  "all lowercase",
  "all lower case",
  "no spaces",
  "todo junto",
  "en minusculas",
  "todo en minusculas",
  "sin espacios",
];

/** Tokens that no space parts. */
function clusterAt(tokens: readonly Token[], at: number): Token[] {
  let end = at + 1;
  while (/^[.@_+%'-]+$/.test(tokens[end]?.gap ?? "")) end++;
  return tokens.slice(at, end);
}

/** "J-A-N-E" and "forty-two" are speech, and "jane-doe" is writing. */
function isWritten(cluster: readonly Token[], locale: Locale): boolean {
  const signs = cluster.slice(1).map(({ gap }) => gap);
  if (signs.some((sign) => sign !== "-" && sign !== ".")) return true;
  const spoken = cluster.every(
    ({ word }, at) =>
      word.length === 1 || (!signs.includes(".") && speltAt(cluster, at, locale)?.form === "number"),
  );
  return signs.length > 0 && !(spoken && (cluster.length > 2 || signs[0] === "-"));
}

const spellingOf = ({ raw }: Token): string => raw.split(/['’]/).map(fold).join("'");

function rawPieces(tokens: readonly Token[], locale: Locale): Piece[] {
  const pieces: Piece[] = [];
  for (let at = 0, clustered = 0; at < tokens.length; ) {
    const token = tokens[at] as Token;
    const { pause } = token;
    const loneSign = /^\s*([@_+])\s*$|^ (\.) $/.exec(token.gap);
    if (loneSign) pieces.push({ kind: "sign", text: loneSign[1] ?? ".", at, pause: false });
    const cluster = at < clustered ? [] : clusterAt(tokens, at);
    clustered = Math.max(clustered, at + cluster.length);
    if (isWritten(cluster, locale)) {
      for (const [n, part] of cluster.entries()) {
        if (n > 0) pieces.push({ kind: "sign", text: part.gap, at, pause: false });
        pieces.push({ kind: "written", text: spellingOf(part), at, pause: n === 0 && pause });
      }
      at = clustered;
      continue;
    }
    const [sign] = Object.entries(SIGNS)
      .map(([text, names]) => ({ text, end: endOfAny(tokens, at, names) ?? 0 }))
      .filter(({ end }) => end > 0)
      .sort((a, b) => b.end - a.end);
    const aside = endOfAny(tokens, at, ASIDES);
    const afterWord = pieces.at(-1)?.kind !== "sign" && pieces.at(-1)?.kind !== "digits";
    const ends =
      token.raw === "I" &&
      afterWord &&
      opensClause(tokens, at, locale) &&
      COMMON.has(tokens[at + 1]?.word ?? "");
    const spelt = ends ? undefined : speltAt(tokens, at, locale);
    if (sign) pieces.push({ kind: "sign", text: sign.text, at, pause });
    else if (spelt && !aside) {
      const { characters, form } = spelt;
      const text = fold(characters.map((options) => options.charAt(0)).join(""));
      const unclear = characters.some((options) => options.length > 1);
      pieces.push({ kind: form === "number" ? "digits" : "letters", text, at, pause, unclear, form });
    } else if (!aside) pieces.push({ kind: "word", text: spellingOf(token), at, pause });
    at = sign?.end ?? aside ?? spelt?.end ?? at + 1;
  }
  return pieces;
}

/** "Victor" and "see" are letters only among other letters, and "oh" is a zero among digits. */
function inContext(piece: Piece, n: number, all: readonly Piece[], token: Token, locale: Locale): Piece {
  if (piece.form !== "nato" && piece.form !== "named") return piece;
  const is = (offset: number, kind: Piece["kind"]): boolean => all[n + offset]?.kind === kind;
  if (token.word === "oh" && (is(-1, "digits") || is(1, "digits"))) {
    return { ...piece, kind: "digits", text: "0", unclear: !(is(-1, "digits") && is(1, "digits")) };
  }
  const beside = [-1, 1].filter((side) => is(side, "letters"));
  const among = beside.length === 2 || beside.some((side) => is(side * 2, "letters"));
  const person = piece.form === "nato" || ALSO_PEOPLE.has(token.word);
  if (beside.length > 0) return { ...piece, unclear: person && !among };
  if (!person && !ALSO_WORDS[locale].has(token.word)) return piece;
  return { ...piece, kind: "word", text: token.word, unclear: ALSO_PEOPLE.has(token.word) };
}

/** In "doe, that's D O E", the spelling takes the place of the word. */
function respelt(pieces: readonly Piece[], tokens: readonly Token[]): Piece[] {
  const kept: Piece[] = [];
  for (let n = 0; n < pieces.length; n++) {
    const piece = pieces[n] as Piece;
    if (piece.kind !== "word" || COMMON.has(piece.text.replaceAll("'", ""))) {
      kept.push(piece);
      continue;
    }
    const cueEnd = endOfSpellingCue(tokens, piece.at + 1);
    const from = pieces.findIndex(({ at }, index) => index > n && at >= (cueEnd ?? 0));
    const stop = pieces.findIndex(({ kind }, index) => index >= from && kind !== "letters");
    const run = from < 0 ? [] : pieces.slice(from, stop < 0 ? undefined : stop);
    const text = run.map((letter) => letter.text).join("");
    if (run.length > 1 && (cueEnd !== undefined || text === piece.text)) {
      kept.push({ ...piece, kind: "written", text, unclear: run.some((letter) => letter.unclear) });
      n = from + run.length - 1;
    } else kept.push(piece);
  }
  return kept;
}

export function piecesOf(tokens: readonly Token[], locale: Locale): Piece[] {
  const pieces = rawPieces(tokens, locale);
  return respelt(
    pieces.map((piece, n) => inContext(piece, n, pieces, tokens[piece.at] as Token, locale)),
    tokens,
  );
}
