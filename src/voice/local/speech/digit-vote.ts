import { type DigitReading, MOST_DIGITS, searchSlot } from "./digit-search.ts";
import type { Views } from "./views.ts";

/** Neighbouring frames say much the same, so likelihoods summed over them are far too confident. */
const SOUNDS_WEIGHT = 0.09;
const ALONE_WEIGHT = 0.7;
/** With no words before it, the network often skips the first digit and writes the second. */
const FIRST_IN_CONTEXT_WEIGHT = 0.5;
/** Each judge is sometimes confidently wrong, so it can count only this many nats against a digit. */
const MOST_AGAINST = { sounds: 8, opening: 4, following: 6 };
/** Far more sentences open with "one" or "two" than with other digits, and the network has learnt that. */
const ALONE_BIAS = [0, 4, 4];
const OPENING_BIAS = [0, 2, 2];
/** Without its faint "t", "two" is one vague vowel, and every judge hears it in other muffled digits. */
const VAGUENESS = [0, 0, 3];
/** How far, in nats, some judge must put the winner above each rival before any correction. */
const LEAST_LEAD = 1.25;

/** What each judge makes of one word: log-odds of the digits 0 to 9. */
export interface Opinions {
  sounds: readonly number[];
  alone: readonly number[];
  inContext: readonly number[];
}

/** The winning digit, and its share of the odds. */
export function tally(
  { sounds, alone, inContext }: Opinions,
  first: boolean,
): { digit: number; certainty: number } {
  const votes = sounds.map((own, digit) => {
    const context = inContext[digit] ?? 0;
    return (
      own +
      ALONE_WEIGHT * ((alone[digit] ?? 0) - (ALONE_BIAS[digit] ?? 0)) +
      (first ? FIRST_IN_CONTEXT_WEIGHT * (context - (OPENING_BIAS[digit] ?? 0)) : context) -
      (VAGUENESS[digit] ?? 0)
    );
  });
  const best = Math.max(...votes);
  const digit = votes.indexOf(best);
  // The corrections may settle a dispute among the judges, but must not make a winner that none of them heard.
  const leads = (rival: number): boolean =>
    [sounds, alone, inContext].some((odds) => (odds[digit] ?? 0) - (odds[rival] ?? 0) >= LEAST_LEAD);
  const earned = votes.every((_, rival) => rival === digit || leads(rival));
  return { digit, certainty: earned ? 1 / votes.reduce((sum, it) => sum + Math.exp(it - best), 0) : 0 };
}

function belowBest(scores: readonly number[], most: number): number[] {
  const best = Math.max(...scores, -Number.MAX_VALUE);
  return scores.map((score) => Math.max(score - best, -most));
}

function logOdds(slot: readonly number[], opening: boolean): number[] {
  return belowBest(slot.slice(0, 10).map(Math.log), opening ? MOST_AGAINST.opening : MOST_AGAINST.following);
}

/**
 * Reads each of the turn's words as one digit. Three judges vote, and they err in different places: the sounds
 * of the word, the network hearing it alone, and the network hearing the whole turn.
 */
export async function voteOnDigits(views: Views, leastFit: number): Promise<DigitReading | undefined> {
  const count = views.wordCount.likely;
  if (count > MOST_DIGITS) return undefined;
  const reading = { digits: "", certainty: 1, fit: 0 };
  let prefix = await views.hear("bright");
  for (const [place, sounds] of views.scoreSounds().entries()) {
    const first = place === 0;
    const whole = await searchSlot(prefix, first);
    const alone = await searchSlot(await views.hearWord(place), true);
    const { digit, certainty } = tally(
      {
        sounds: belowBest(
          sounds.map((score) => SOUNDS_WEIGHT * score),
          MOST_AGAINST.sounds,
        ),
        alone: logOdds(alone.slot, true),
        inContext: logOdds(whole.slot, first),
      },
      first,
    );
    const way = whole.ways.get(digit);
    reading.digits += digit;
    reading.certainty = Math.min(reading.certainty, certainty);
    reading.fit += Math.log(Math.max(whole.slot[digit] ?? 0, alone.slot[digit] ?? 0)) / count;
    if (!way || reading.fit < leastFit) return undefined;
    if (place < count - 1) prefix = await way.follow();
  }
  return reading;
}
