import { type DigitReading, searchDigits } from "./digit-search.ts";
import { voteOnDigits } from "./digit-vote.ts";
import type { Views } from "./views.ts";

export interface Digits {
  digits: string;
  sure: boolean;
  /** Whether the speech is clearly digits, even if it is unclear which. */
  fits: boolean;
}

const SURE_OF_VOTE = 0.65;
/** The network has no second opinion here, so more is asked of it. */
const SURE_OF_SEARCH = 0.8;
const SURE_FIT = -2.5;
/** As many words as digits were asked for are themselves a sign of digits. */
const SURE_FIT_AT_EXPECTED_COUNT = -3.5;
const LEAST_FIT = -4.5;

function judge(
  reading: DigitReading | undefined,
  counts: readonly number[],
  leastCertainty: number,
): Digits | undefined {
  if (!reading || reading.fit < LEAST_FIT) return undefined;
  const fits =
    reading.fit >= (counts.includes(reading.digits.length) ? SURE_FIT_AT_EXPECTED_COUNT : SURE_FIT);
  return { digits: reading.digits, fits, sure: fits && reading.certainty >= leastCertainty };
}

/** A word with more syllables than the digit it was read as may be two words that ran together. */
function hidesAWord(views: Views, digits: string): boolean {
  return [...digits].some((digit, place) => views.syllablesIn(place) > ("07".includes(digit) ? 2 : 1));
}

/** Reads a turn as a digit string of any length. `counts` only settles a doubt about how many words there are. */
export async function readDigits(views: Views, counts: readonly number[]): Promise<Digits | undefined> {
  const { least, likely, most } = views.wordCount;
  const vote = async (): Promise<Digits | undefined> => {
    const reading = await voteOnDigits(views, LEAST_FIT);
    const merged = least !== most && hidesAWord(views, reading?.digits ?? "");
    return judge(reading, counts, merged ? Infinity : SURE_OF_VOTE);
  };
  if (least === most) return vote();

  // Without pauses, two words may have run together, or one have come apart.
  const searched = await searchDigits(await views.hearAll(["bright", "spaced"]), views.wordCount);
  const length = searched?.digits.length ?? likely;
  if (length === likely) return vote();
  // The network's two silent mistakes are to skip a short word, and to lose count of a repeated one.
  const skipped = length < least || (length < likely && counts.includes(likely) && !counts.includes(length));
  if (skipped) return vote();
  const looped = length > most && /(\d)\1\1/.test(searched?.digits ?? "");
  return judge(searched, counts, looped || length < likely ? Infinity : SURE_OF_SEARCH);
}
