import { MONTHS, WEEKDAYS } from "../../core/values/calendar.ts";
import { counted, digitWords, NUMBER_WORDS, numberWords } from "./numbers.ts";

const LETTERS =
  "a,be,ce,de,e,efe,ge,hache,i,jota,ka,ele,eme,ene,o,pe,cu,erre,ese,te,u,uve,uve doble,equis,i griega,zeta".split(
    ",",
  );
const TITLES = new Map(
  Object.entries({ dr: "doctor", dra: "doctora", sr: "señor", sra: "señora", srta: "señorita" }),
);
const LINKS =
  "el,la,de,del,a las,a la,las,hoy,mañana,de la mañana,del mediodía,de la tarde,de la noche,y media,y cuarto," +
  "en punto,dólar,dólares,con,centavo,centavos,punto,menos,más,por ciento,arroba";

/** Every word that `inWords` can add, and those that dates and times are made of. */
export const VOCABULARY: readonly string[] = [
  ...NUMBER_WORDS,
  ...WEEKDAYS.es,
  ...MONTHS.es,
  ...LINKS.split(","),
  ...TITLES.values(),
  ...LETTERS,
];

const CLOCK =
  /\b([01]?\d|2[0-3])(?::([0-5]\d)\b|(?=\s?[ap]\.?\s?m(?!\p{L})))(?:\s?([ap])\.?\s?m(?!\p{L})(?:\.(?=,|\s+\p{Ll}))?)?/gu;
const NUMERAL = /\d{1,3}(?:(?:,\d{3}){1,3}|(?:\.\d{3}){1,3})(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)?/g;
const DOLLARS = new RegExp(`(?:US)?\\$\\s?(${NUMERAL.source})`, "g");
/** Anything longer with no separators is a reference, and not a quantity. */
const LONGEST_QUANTITY = 6;

function partOfDay(hour: number, half: string): string {
  if (half === "a") return hour === 12 ? "de la noche" : "de la mañana";
  return hour === 12 ? "del mediodía" : hour % 12 < 8 ? "de la tarde" : "de la noche";
}

function clockWords(hour: number, minute: number, half: string | undefined): string {
  const hours = numberWords(hour).replace(/uno$/, "una");
  return [hours, minute > 0 && `y ${numberWords(minute)}`, half && partOfDay(hour, half)]
    .filter(Boolean)
    .join(" ");
}

/** Either mark can be the decimal one, so groups of three digits are taken for thousands. */
function partsOf(numeral: string): { whole: string; decimals: string | undefined; grouped: boolean } {
  const groups = /^[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3}){0,2}(?!\d)/.exec(numeral)?.[0];
  const [whole = "", decimals] = ((groups?.replace(/\D/g, "") ?? "") + numeral.slice(groups?.length)).split(
    /[.,]/,
  );
  return { whole, decimals, grouped: groups !== undefined };
}

function numeralWords(numeral: string): string {
  const { whole, decimals, grouped } = partsOf(numeral);
  const reference = /^0\d/.test(whole) || (!grouped && whole.length > LONGEST_QUANTITY);
  const words = reference ? digitWords(whole) : numberWords(Number(whole));
  return decimals ? `${words} punto ${digitWords(decimals)}` : words;
}

function dollarWords(numeral: string): string {
  const { whole, decimals = "" } = partsOf(numeral);
  if (decimals.length > 2 || whole.length > 12) return `${numeralWords(numeral)} dólares`;
  const cents = Number(decimals.padEnd(2, "0"));
  const dollars = counted(Number(whole), "dólar", "dólares");
  return cents > 0 ? `${dollars} con ${counted(cents, "centavo", "centavos")}` : dollars;
}

function spelt(code: string): string {
  return [...code].map((it) => LETTERS[it.charCodeAt(0) - "A".charCodeAt(0)] ?? digitWords(it)).join(" ");
}

/**
 * A Spanish text with its numerals, clock times, amounts, titles and spelt codes written as they are said.
 *
 * @example inWords("Dra. Ruiz, a la 1:30 p. m.") // "doctora Ruiz, a la una y treinta de la tarde."
 */
export function inWords(text: string): string {
  return text
    .normalize("NFC")
    .replace(/\b(dra?|sra?|srta)\./gi, (all, title: string) => TITLES.get(title.toLowerCase()) ?? all)
    .replace(/(?<=\d\s?)[AP]\.?\s?M(?!\p{L})/gu, (half) => half.toLowerCase())
    .replace(/\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b/g, (_, year: string, month: string, day: string) =>
      [Number(day), MONTHS.es[Number(month) - 1], year].join(" de "),
    )
    .replace(CLOCK, (_, hour: string, minute?: string, half?: string) =>
      clockWords(Number(hour), Number(minute ?? 0), half),
    )
    .replace(/(?<![\p{L}\d])[-−](?=\$?\d)/gu, "menos ")
    .replace(/(?:\(\d{3}\) ?|\b\d{3}-)(?:\d{3}-)?\d{4}\b/g, (phone) =>
      (phone.match(/\d+/g) ?? []).map(digitWords).join(", "),
    )
    .replace(DOLLARS, (_, numeral: string) => dollarWords(numeral))
    .replace(/(?<![\p{L}\d])(?:(?=[A-Z\d]*\d)(?=\d*[A-Z])[A-Z\d]+|[B-DF-HJ-NP-TV-XZ]+)(?![\p{L}\d])/gu, spelt)
    .replace(NUMERAL, (numeral) => ` ${numeralWords(numeral)} `)
    .replace(/%/g, " por ciento")
    .replace(/@/g, " arroba ")
    .replace(/\+/g, " más ")
    .replace(/\s+/g, " ")
    .replace(/ (?=[.,;:?!])/g, "")
    .trim();
}
