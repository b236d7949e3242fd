import {
  getCountryCallingCode,
  isSupportedCountry,
  parsePhoneNumberFromString,
  validatePhoneNumberLength,
} from "libphonenumber-js/min";
import { FlowError } from "../errors.ts";
import { isRecord } from "../json.ts";
import { type Locale, PLAIN_ENGLISH } from "../language.ts";
import { isCorrected } from "./corrections.ts";
import { digitRuns, spaced } from "./digit-runs.ts";
import { agreed, isNegated, standsAlone, textOf } from "./transcript.ts";
import { DICTATION_PAUSE_MS, NO_SETTING, type Value, type ValueOptions } from "./value.ts";
import { checkOptions } from "./value-checks.ts";

export interface PhoneOptions extends ValueOptions {
  /** Where a number with no country code is, as an ISO 3166 code. Defaults to "US". */
  country?: string;
}

const WORDS: Record<Locale, Record<"plus" | "hint" | "askArea" | "help" | "fillers", string>> = {
  en: {
    plus: "plus",
    hint: "must be a whole phone number, with its area code.",
    askArea: "What is the area code?",
    help: "Key in the phone number with its area code, then pound.",
    fillers: "my phone cell mobile number area code starts ends last digits are plus +",
  },
  es: {
    plus: "más",
    hint: "debe ser un número de teléfono completo, con su código de área.",
    askArea: "¿Cuál es el código de área?",
    help: "Marque el número de teléfono con su código de área y luego la tecla de numeral.",
    fillers: "mi telefono celular movil numero codigo area lada empieza termina despues mas +",
  },
};

const FICTIONAL = /^[2-9]\d\d55501\d\d$/;

/**
 * A phone number, in E.164. It may come over several turns. On a keypad, `*` is the plus sign.
 *
 * @example params: { callback: phone({ country: "US" }) } // "202 555 0142" arrives as "+12025550142"
 */
export function phone(given: PhoneOptions = {}): Value<string> {
  checkOptions("phone", given, ["country"]);
  const { country = "US", ...options } = given;
  if (typeof country !== "string" || !isSupportedCountry(country)) {
    throw new FlowError(
      `phone(): the country ${JSON.stringify(country)} is unknown. Use a code such as "US" or "MX".`,
    );
  }
  const home = getCountryCallingCode(country);

  const whole = (digits: string): string | undefined => {
    const found = parsePhoneNumberFromString(digits, { defaultCountry: country, extract: false });
    if (found?.countryCallingCode !== "1") return found?.isValid() ? found.number : undefined;
    // The library takes 310 xxxx as whole, which is also how a number in Los Angeles starts.
    const { nationalNumber: national } = found;
    return national.length === 10 && (found.isValid() || FICTIONAL.test(national)) ? found.number : undefined;
  };
  const mayGrow = (digits: string): boolean =>
    digits.length < 4 ||
    !/TOO_LONG|INVALID_COUNTRY/.test(validatePhoneNumberLength(`${digits}0`, country) ?? "");

  function numberIn(text: string, locale: Locale): string | undefined {
    const runs = digitRuns(text, locale).map((run) => ({
      ...run,
      digits: /(?:\+|\bplus|\bmas)$/.test(run.before) ? `+${run.digits}` : run.digits,
    }));
    const complete = runs.filter(({ digits }) => digits.length <= 20 && whole(digits));
    if (complete.length > 0) {
      const isOne = agreed(complete.map(({ digits }) => whole(digits)));
      const isRuledOut =
        complete.some((run) => isNegated(run, locale)) || isCorrected(complete.at(-1), locale);
      return isOne && !isRuledOut ? complete[0]?.digits : undefined;
    }
    // In a longer sentence, a few digits are more likely a time or a year than the start of a number.
    const [run, another] = runs;
    if (!run || another || isNegated(run, locale)) return undefined;
    const isTime = run.digits.length < 7 && /\b(?:at|around|las|in)$/.test(run.before);
    return !isTime && standsAlone(run, locale, WORDS[locale].fillers) ? run.digits : undefined;
  }

  return {
    ...options,
    kind: "phone",
    pauseMs: DICTATION_PAUSE_MS,
    schema: {
      type: "string",
      description:
        "The digits as the caller gave them, with no country or area code added. If they give only a part, pass on that part as it comes.",
    },
    parse(raw, { language: { locale }, kept } = NO_SETTING) {
      const { hint, askArea } = WORDS[locale];
      const said = numberIn(textOf(raw), locale);
      if (said === undefined) return { ok: false, hint };
      const start = typeof kept === "string" && /^\+?\d+$/.test(kept) ? kept : "";
      const local = isRecord(kept) && typeof kept.local === "string" && said.length === 3 ? kept.local : "";
      const joined = said.startsWith("+") ? said : start + said + local;
      // Where lengths vary, the rest of a number can look whole. A new one has its leading zero.
      const value = said.startsWith("0") ? (whole(said) ?? whole(joined)) : (whole(joined) ?? whole(said));
      if (value) return { ok: true, value };
      if (home === "1" && joined === said && /^[2-9]\d{6}$/.test(said))
        return { ok: false, hint, question: askArea, keep: { local: said } };
      return !local && mayGrow(joined) ? { ok: false, hint, keep: joined } : { ok: false, hint };
    },
    fromWords: (text, { locale } = PLAIN_ENGLISH) => numberIn(text, locale),
    readBack(value, { locale }) {
      const found = parsePhoneNumberFromString(value);
      const isHome = found?.countryCallingCode === home;
      const groups =
        ((isHome ? found.formatNational() : found?.formatInternational()) ?? value).match(/\d+/g) ?? [];
      return `${isHome ? "" : `${WORDS[locale].plus} `}${groups.map(spaced).join(", ")}`;
    },
    keypad: {
      progress(keys) {
        if (!/^[\d*]/.test(keys)) return "foreign";
        return mayGrow(keys.replace(/^\*/, "+")) ? "more" : "full";
      },
      read: (keys) => (/^\*?\d+$/.test(keys) ? keys.replace("*", "+") : ""),
      help: ({ locale }) => WORDS[locale].help,
    },
  };
}
