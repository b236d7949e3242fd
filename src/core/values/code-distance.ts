/** Characters that a phone line makes hard to tell apart, in English or in Spanish. */
const CONFUSABLE = ["BDPTV", "BCDEGZ", "CTZ3", "MN", "SFX", "O0", "AJK", "AH8", "IY", "QU2", "59", "67"];
const CONFUSION = 0.4;

function substitution(a: string, b: string): number {
  if (a === b) return 0;
  return CONFUSABLE.some((group) => group.includes(a) && group.includes(b)) ? CONFUSION : 1;
}

/** "Fifteen" and "fifty". */
const isTeenAndTen = (a: string, b: string): boolean => /^1[3-9]$/.test(a) && b === `${a.charAt(1)}0`;

/** An edit distance in which what is easily misheard costs less. Nothing if they are too far apart. */
export function codeDistance(heard: string, known: string): number | undefined {
  if (Math.abs(heard.length - known.length) > 1) return undefined;
  const rows: number[][] = [];
  const cost = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i <= heard.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 0; j <= known.length; j++) {
      const [a, b] = [heard.slice(Math.max(0, i - 2), i), known.slice(Math.max(0, j - 2), j)];
      const swapped = a === b.charAt(1) + b.charAt(0);
      const pair = isTeenAndTen(a, b) || isTeenAndTen(b, a) ? CONFUSION : swapped ? 1 : 2;
      const single = substitution(heard.charAt(i - 1), known.charAt(j - 1));
      const ways = [
        cost(i - 1, j) + 1,
        cost(i, j - 1) + 1,
        cost(i - 1, j - 1) + single,
        cost(i - 2, j - 2) + pair,
      ];
      row.push(i + j === 0 ? 0 : Math.min(...ways));
    }
  }
  // The shorter a code, the more of it one character is.
  const limit = known.length < 3 ? 0 : known.length < 5 ? 0.5 : known.length < 8 ? 1.1 : 1.5;
  const total = cost(heard.length, known.length);
  return total <= limit ? total : undefined;
}
