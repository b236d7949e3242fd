import type { ToolResult } from "../../call/voice-model.ts";
import { NO } from "../../core/forms/actions.ts";
import { hintIsForCaller } from "../../core/input.ts";
import type { JsonObject } from "../../core/json.ts";
import { keypadHelp } from "../../core/keypad-help.ts";
import type { Value } from "../../core/values/value.ts";
import type { View } from "../../core/view.ts";
import { type Filling, fillingsOf, freeTextFor } from "./forms.ts";
import { expectedOf, intentsOf, type Match, matchIntent, matchRepair } from "./intents.ts";
import type { Expected, Recognition } from "./speech/local-speech.ts";
import { askFor, joined, narrate, questionOf, WORDS } from "./wording.ts";

interface Call {
  tool: string;
  args: JsonObject;
}

export type Decision = { say: string } | (Call & { also?: Call[] });

function taking(action: string, params: JsonObject): Call {
  return { tool: "take_action", args: { action, params, reason: "The local engine heard it." } };
}

/**
 * The local engine's mind, for one turn of the view. It knows a flow only through that view, as a model
 * would, and acts only through the same tools.
 */
export class Dialogue {
  readonly #view: View;
  /** A request that still lacks a parameter, or the rest of a digit string. */
  #partial: (Match & { digits: string }) | undefined;
  #misses = 0;

  constructor(view: View) {
    this.#view = view;
  }

  get expected(): Expected {
    const intents = intentsOf(this.#view);
    const wanted = this.#wanted();
    const forms = this.#view.actions.filter(({ form }) => form);
    const asked = forms.flatMap(({ params, form }) => params[form?.asking ?? ""] ?? []);
    const { phrases, ...rest } = expectedOf(
      [...intents, ...forms.filter(({ key }) => key)],
      wanted ? [wanted[1]] : [...asked, ...intents.flatMap(({ params }) => params[0]?.[1] ?? [])],
    );
    const repairs = this.#view.repairs.flatMap((repair) => repair.phrases[0] ?? []);
    const expected = { ...rest, phrases: [...new Set([...phrases, ...repairs])] };
    const got = this.#partial?.digits.length ?? 0;
    return got > 0
      ? { ...expected, digitCounts: expected.digitCounts.flatMap((all) => [all, all - got]) }
      : expected;
  }

  open(): Decision {
    const wanted = this.#wanted();
    return { say: wanted ? askFor(...wanted, false, this.#view.language) : questionOf(this.#view) };
  }

  report(output: ToolResult): Decision {
    if (output.result !== undefined) return this.#then(narrate(output.result) || this.#words.nothing);
    return this.#then(hintIsForCaller(output.reason) ? output.hint : undefined);
  }

  answer({ text, sure }: Recognition): Decision {
    // A cough or an echo: the caller has said nothing, so there is nothing to apologise for.
    if (!text.trim()) return this.open();
    const view = this.#view;
    const own = sure
      ? (this.#continuation(text) ?? matchIntent(intentsOf(view), text, view.language))
      : undefined;
    const repair = sure ? matchRepair(view, text, own) : undefined;
    const match = repair ?? own;
    const [filling, ...more] = sure && !repair ? this.#fillings(text, own) : [];
    if (filling)
      return {
        ...taking(filling.action, filling.params),
        ...(more.length > 0 && { also: more.map((it) => taking(it.action, it.params)) }),
      };
    if (!match) {
      const help = ++this.#misses > 1 && keypadHelp(this.#view);
      if (this.#partial?.digits) this.#partial.digits = "";
      return this.#then(joined(this.#words.missed, help));
    }
    this.#misses = 0;
    return this.#pursue(match);
  }

  get #words(): (typeof WORDS)["en"] {
    return WORDS[this.#view.language.locale];
  }

  /** A form takes the words when it finds more in them than the state's own actions do. */
  #fillings(text: string, own: Match | undefined): Filling[] {
    const found = own?.intent.kind === "lookup" ? [] : fillingsOf(this.#view, text);
    if (!own) return found.length > 0 ? found : [freeTextFor(this.#view, text) ?? []].flat();
    const values = found.reduce((sum, it) => sum + it.values, 0);
    return values > Object.keys(own.params).length || (found.length > 0 && own.intent.name === NO)
      ? found
      : [];
  }

  #wanted(): [string, Value] | undefined {
    const partial = this.#partial;
    return partial?.intent.params.find(([name, { optional }]) => !optional && !(name in partial.params));
  }

  #continuation(text: string): Match | undefined {
    const [name, value] = this.#wanted() ?? [];
    const raw = value?.fromWords(text, this.#view.language);
    if (!this.#partial || !name || raw === undefined) return undefined;
    const { intent, params, digits } = this.#partial;
    const restarts = String(raw).length === value?.length;
    return { intent, params: { ...params, [name]: digits && !restarts ? digits + raw : raw } };
  }

  #pursue({ intent, params }: Match): Decision {
    for (const [name, { length = 0 }] of intent.params) {
      const { [name]: digits, ...rest } = params;
      if (typeof digits === "string" && digits.length < length) {
        this.#partial = { intent, params: rest, digits };
        return {
          say: this.#words.partOf(digits.length, length),
        };
      }
    }
    this.#partial = { intent, params, digits: "" };
    if (this.#wanted()) return this.open();
    this.#partial = undefined;
    return intent.kind === "lookup" ? { tool: intent.name, args: params } : taking(intent.name, params);
  }

  #then(first: string | undefined): Decision {
    const wanted = this.#wanted();
    // Not the greeting again, which is part of the first turn's question.
    const question = wanted
      ? askFor(...wanted, false, this.#view.language)
      : questionOf({ ...this.#view, turn: 0 });
    return { say: joined(first, question) };
  }
}
