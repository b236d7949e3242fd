import { END } from "../../core/forms/actions.ts";
import { WEEKDAYS } from "../../core/values/calendar.ts";
import type { Value } from "../../core/values/value.ts";
import type { View } from "../../core/view.ts";
import { spokenName } from "../../core/words.ts";
import { askedValue, isComingDay } from "./forms.ts";
import { intentsOf } from "./intents.ts";
import { OFFER_PHRASES } from "./offers.ts";
import { variantsOf } from "./phrases.ts";
import type { Expected } from "./speech/local-speech.ts";

const DAY_NAMES = WEEKDAYS.en.map((day) => day.toLowerCase());
const COMING_DAYS = ["today", "tomorrow", ...DAY_NAMES.flatMap((day) => [day, `on ${day}`, `next ${day}`])];

/** The recogniser often misses a word or two that it was not told to expect. */
function shortAnswersTo(value: Value): string[] {
  if (value.menu) return OFFER_PHRASES;
  return isComingDay(value) ? COMING_DAYS : (value.options ?? []).map(spokenName);
}

/** What the recogniser should listen for. `wanted` is the parameter that a request still lacks. */
export function expectedOf(view: View, wanted: Value | undefined): Expected {
  const intents = intentsOf(view);
  const asked = askedValue(view);
  const values = wanted
    ? [wanted]
    : [asked ?? [], ...intents.map(({ params }) => params[0]?.[1] ?? [])].flat();
  const phrases = [
    ...[...intents, ...view.actions.filter(({ form, key }) => form && key)].flatMap(({ name, phrases }) => [
      ...phrases.flatMap((phrase) => variantsOf(phrase).slice(0, 3)),
      ...(name === END ? ["that's all"] : []),
    ]),
    ...values.flatMap(shortAnswersTo),
    ...view.repairs.flatMap((repair) => repair.phrases[0] ?? []),
  ];
  return {
    digitCounts: [...new Set(values.flatMap(({ length }) => length ?? []))],
    phrases: [...new Set(phrases)],
    // Open wording makes it trust any number that it hears, and it hears "one, two" in "Wednesday".
    open: values.some((it) => it.kind !== "digits" && it.kind !== "choice" && !isComingDay(it)),
  };
}
