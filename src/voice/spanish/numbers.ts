const SMALL = (
  "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis " +
  "diecisiete dieciocho diecinueve veinte veintiuno veintidós veintitrés veinticuatro veinticinco " +
  "veintiséis veintisiete veintiocho veintinueve"
).split(" ");
const TENS = "treinta cuarenta cincuenta sesenta setenta ochenta noventa".split(" ");
const HUNDREDS =
  "ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos ochocientos novecientos".split(
    " ",
  );

export const NUMBER_WORDS: readonly string[] = [
  ...SMALL,
  ...TENS,
  ...HUNDREDS,
  ..."y cien mil millón millones un una veintiún veintiuna".split(" "),
];

/**
 * A whole number below a million million.
 *
 * @example numberWords(2027) // "dos mil veintisiete"
 */
export function numberWords(number: number): string {
  const over = (unit: number): number => Math.floor(number / unit);
  const then = (unit: number, link = " "): string => (number % unit ? link + numberWords(number % unit) : "");
  if (number < 30) return SMALL[number] ?? "";
  if (number < 100) return TENS[over(10) - 3] + then(10, " y ");
  if (number === 100) return "cien";
  if (number < 1e3) return HUNDREDS[over(100) - 1] + then(100);
  if (number < 1e6) return (over(1e3) === 1 ? "mil" : counted(over(1e3), "mil", "mil")) + then(1e3);
  return counted(over(1e6), "millón", "millones") + then(1e6);
}

/**
 * A count of something masculine.
 *
 * @example counted(21, "dólar", "dólares") // "veintiún dólares"
 */
export function counted(count: number, one: string, many: string): string {
  const words = numberWords(count)
    .replace(/veintiuno$/, "veintiún")
    .replace(/uno$/, "un");
  return `${words}${count > 0 && count % 1e6 === 0 ? " de" : ""} ${count === 1 ? one : many}`;
}

export function digitWords(digits: string): string {
  return [...digits].map((digit) => SMALL[Number(digit)]).join(" ");
}
