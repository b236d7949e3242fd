import type { ToolResult } from "../../call/voice-model.ts";
import { hintIsForCaller } from "../../core/input.ts";
import type { JsonObject } from "../../core/json.ts";
import { keypadHelp } from "../../core/keypad-help.ts";
import type { Value } from "../../core/values/value.ts";
import type { View } from "../../core/view.ts";
import { expectedOf } from "./expected.ts";
import { formCalls } from "./form-calls.ts";
import { askedValue } from "./forms.ts";
import { intentsOf, type Match, matchIntent, matchRepair } from "./intents.ts";
import { asksForMore, offerQuestion } from "./offers.ts";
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
  /** Of the offers that are being read out. */
  #page = 0;

  constructor(view: View) {
    this.#view = view;
  }

  get expected(): Expected {
    const expected = expectedOf(this.#view, this.#wanted()?.[1]);
    const got = this.#partial?.digits.length ?? 0;
    return got > 0
      ? { ...expected, digitCounts: expected.digitCounts.flatMap((all) => [all, all - got]) }
      : expected;
  }

  open(): Decision {
    return { say: this.#question(this.#view) };
  }

  report({ result, reason, hint }: ToolResult): Decision {
    if (result !== undefined) return this.#then(narrate(result, this.#view.language) || this.#words.nothing);
    return this.#then(hintIsForCaller(reason) ? hint : undefined);
  }

  answer({ text, sure }: Recognition): Decision {
    // A cough or an echo: the caller has said nothing, so there is nothing to apologise for.
    if (!text.trim()) return this.open();
    const view = this.#view;
    if (sure && askedValue(view)?.menu && asksForMore(text, view.language)) {
      this.#page += 1;
      return this.open();
    }
    const own = sure
      ? (this.#continuation(text) ?? matchIntent(intentsOf(view), text, view.language))
      : undefined;
    const repair = sure ? matchRepair(view, text, own) : undefined;
    const match = repair ?? own;
    const filled = sure && !repair ? formCalls(view, text, own, this.#page) : [];
    const [call, ...also] = filled.map(({ action, params }) => taking(action, params));
    if (call) return { ...call, ...(also.length > 0 && { also }) };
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

  #question(view: View): string {
    const wanted = this.#wanted();
    const menu = this.#page > 0 && askedValue(view)?.menu;
    if (wanted) return askFor(...wanted, false, view.language);
    return menu ? offerQuestion(menu, this.#page, view.language) : questionOf(view);
  }

  #then(first: string | undefined): Decision {
    // Not the greeting again, which is part of the first turn's question.
    const question = this.#question({ ...this.#view, turn: 0 });
    // A form's question may open with the same complaint.
    return { say: joined(!question.includes(first ?? "") && first, question) };
  }
}
