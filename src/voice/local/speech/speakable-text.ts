/** Flite's time and memory grow faster than the length of what it is given at once. */
const LONGEST_PIECE = 300;

const CURRENCIES: Record<string, string> = { "€": "euros", "£": "pounds", "¥": "yen", "¢": "cents" };
const LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "th",
  þ: "th",
};

/** Flite reads bytes, and spells out or drops whatever is not ASCII. */
function toAscii(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\p{M}\p{Cf}]/gu, "")
    .replace(/[‘’‚ʼ′]/g, "'")
    .replace(/[‐‑]/g, "-")
    .replace(/(?<=\d)–(?=\d)/g, " to ")
    .replace(/[−-](?=[$€£¥])|−/g, " minus ")
    .replace(/\s?[‒–—―•·]\s?/g, ", ")
    .replace(/([€£¥])\s?(\d+(?:[,.]\d+)*)/g, "$2$1")
    .replace(/[€£¥¢]/g, (sign) => ` ${CURRENCIES[sign]}`)
    .replace(/[^ -~]|[<>*_`|\\^~]/gu, (character) => LETTERS[character.toLowerCase()] ?? " ")
    .replace(/ +/g, " ");
}

/** Cuts text into ASCII pieces that Flite can take, at sentence ends where possible. */
export function speakablePieces(text: string): string[] {
  const pieces: string[] = [];
  // Digits said one by one need pauses, or a listener loses count of "0 0 0 0".
  const paced = toAscii(text).replace(/(?<=(?:^| )\d) (?=\d(?![\w:/%-]|[.,]\d))/g, ", ");
  for (let rest = paced.trim(); rest !== ""; ) {
    const head = rest.slice(0, LONGEST_PIECE);
    const fitting = head === rest ? head : (/^.*[.?!] /.exec(head) ?? /^.* /.exec(head) ?? [head])[0];
    pieces.push(fitting.trim());
    rest = rest.slice(fitting.length);
  }
  return pieces.filter((piece) => /[a-z\d]/i.test(piece));
}
