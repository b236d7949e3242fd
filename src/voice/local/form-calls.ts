import { NO } from "../../core/forms/actions.ts";
import { isQuestion } from "../../core/phrases.ts";
import { fits } from "../../core/values/params.ts";
import type { View } from "../../core/view.ts";
import { type Filling, fillingsOf, freeTextFor } from "./forms.ts";
import type { Match } from "./intents.ts";

/** The text without the shortest run of its words that gives a value. */
function without(text: string, gives: (words: string) => boolean): string {
  const words = text.split(/\s+/);
  let [from, to] = [0, words.length];
  while (from < to && gives(words.slice(from + 1, to).join(" "))) from++;
  while (from < to && gives(words.slice(from, to - 1).join(" "))) to--;
  return words.toSpliced(from, to - from).join(" ");
}

/**
 * The actions to take when a form finds more in the words than the state's `own` action or look-up does.
 * With none, that one stands.
 */
export function formCalls(
  view: View,
  text: string,
  own: Match | undefined,
  page: number,
): Pick<Filling, "action" | "params">[] {
  const found = fillingsOf(view, text, page);
  if (!own) return found.length > 0 ? found : [freeTextFor(view, text) ?? []].flat();
  if (found.length === 0) return [];
  const { intent, params } = own;
  if (intent.kind === "lookup") {
    // "Cancel my appointments" holds the words of a look-up, but "transfer history" is one.
    const insists = found.some(({ named, values }) => named > 1 || (named > 0 && values > 1));
    return insists && !isQuestion(text) ? found : [];
  }
  const [first, second] = intent.params;
  const held = view.actions.every(({ form }) => !form?.inHand);
  if (held && first?.[1].kind === "digits" && !second) {
    const [name, value] = first;
    // "Send forty dollars" is no part of a customer number, and a whole customer number is no amount.
    if (!fits(value, params[name])) return found;
    const rest = without(text, (words) => value.fromWords(words, view.language) === params[name]);
    const more = fillingsOf(view, rest);
    return more.length > 0 ? [{ action: intent.name, params }, ...more] : [];
  }
  const values = found.reduce((sum, it) => sum + it.values, 0);
  return values > Object.keys(params).length || intent.name === NO ? found : [];
}
