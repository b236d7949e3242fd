import { type DigitReading, MOST_DIGITS, searchSlot } from "./digit-search.ts";
import type { Views } from "./views.ts";

/** Neighbouring frames say much the same, so likelihoods summed over them are far too confident. */
const SOUNDS_WEIGHT = 0.07;
const ALONE_WEIGHT = 0.5;
/** With no words before it, the network often skips the first digit and writes the second. */
const FIRST_IN_CONTEXT_WEIGHT = 0.5;
/** The network is sometimes confidently wrong, so it can count only this many nats against a digit. */
const MOST_AGAINST = 6;
/** Far more sentences open with "one" or "two" than with other digits, and the network has learnt that. */
const OPENING_BIAS = [0, 3, 3];
/** Without its faint "t", "two" is one vague vowel, and every judge hears it in other muffled digits. */
const VAGUENESS = [0, 0, 3];

function networkVotes(slot: readonly number[], opening: boolean): number[] {
  const odds = slot.slice(0, 10);
  const best = Math.max(...odds, Number.MIN_VALUE);
  return odds.map(
    (it, digit) => Math.max(Math.log(it / best), -MOST_AGAINST) - (opening ? (OPENING_BIAS[digit] ?? 0) : 0),
  );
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
    const [wholeVotes, aloneVotes] = [networkVotes(whole.slot, first), networkVotes(alone.slot, true)];
    const votes = sounds.map(
      (score, digit) =>
        SOUNDS_WEIGHT * score +
        ALONE_WEIGHT * (aloneVotes[digit] ?? 0) +
        (first ? FIRST_IN_CONTEXT_WEIGHT : 1) * (wholeVotes[digit] ?? 0) -
        (VAGUENESS[digit] ?? 0),
    );
    const best = Math.max(...votes);
    const digit = votes.indexOf(best);
    const way = whole.ways.get(digit);
    reading.digits += digit;
    reading.certainty = Math.min(
      reading.certainty,
      1 / votes.reduce((sum, it) => sum + Math.exp(it - best), 0),
    );
    reading.fit += Math.log(Math.max(whole.slot[digit] ?? 0, alone.slot[digit] ?? 0)) / count;
    if (!way || best === -Infinity || reading.fit < leastFit) return undefined;
    if (place < count - 1) prefix = await way.follow();
  }
  return reading;
}
