import { FlowError } from "../errors.ts";
import type { Language, Locale } from "../language.ts";

const MAX_CHARACTERS = 32;

export type Slot = "A" | "9" | "*";

const ALLOWED: Record<Slot, string> = { A: "[A-Z]", 9: "[0-9]", "*": "[A-Z0-9]" };

const WORDS: Record<Locale, { next: string; slots: Record<Slot, [one: string, many: string]> }> = {
  en: {
    next: ", then ",
    slots: {
      A: ["a letter", "letters"],
      9: ["a digit", "digits"],
      "*": ["a letter or digit", "letters or digits"],
    },
  },
  es: {
    next: ", luego ",
    slots: {
      A: ["una letra", "letras"],
      9: ["un dígito", "dígitos"],
      "*": ["una letra o un dígito", "letras o dígitos"],
    },
  },
};

export interface CodePattern {
  slots: readonly Slot[];
  /** Matches the code as someone would write it, in any case and with or without its separators. */
  written: RegExp;
  /** Narrows what each character may be to what its place allows, from the first. Nothing if one is left with none. */
  narrow(characters: readonly string[]): string[] | undefined;
  /** Puts the separators back. */
  format(characters: readonly string[]): string;
  /** "3 letters, then 2 digits" */
  describe(language: Language): string;
}

export function codePattern(pattern: string): CodePattern {
  if (typeof pattern !== "string" || !/^[A9*](?:[- ]?[A9*])*$/.test(pattern)) {
    throw new FlowError(
      `code(${JSON.stringify(pattern)}): a pattern is made of A for a letter, 9 for a digit and * for either, ` +
        'with single dashes or spaces between them, such as "AA-999".',
    );
  }
  const slots = [...pattern.replace(/[- ]/g, "")] as Slot[];
  if (slots.length > MAX_CHARACTERS)
    throw new FlowError(`code(): a code has at most ${MAX_CHARACTERS} characters.`);
  const groups = pattern.replace(/A(?=9)|9(?=A)/g, "$& ");
  const allowed = (options: string, slot: Slot | undefined): string => {
    if (!slot) return "";
    // Only one of the two can stand here, whichever was heard.
    const meant = slot === "*" ? options : options.replace(/[O0]+/, slot === "A" ? "O" : "0");
    return meant.match(new RegExp(ALLOWED[slot], "g"))?.join("") ?? "";
  };
  return {
    slots,
    written: new RegExp(`^${[...groups].map((mark) => ALLOWED[mark as Slot] ?? "[- ]?").join("")}$`, "i"),
    narrow(characters) {
      const narrowed = characters.map((options, at) => allowed(options, slots[at]));
      return narrowed.includes("") ? undefined : narrowed;
    },
    format(characters) {
      let at = 0;
      return pattern.replace(/[A9*]/g, () => characters[at++] ?? "");
    },
    describe({ locale }) {
      const runs = slots.join("").match(/(.)\1*/g) ?? [];
      const described = runs.map((run) => {
        const [one, many] = WORDS[locale].slots[run.charAt(0) as Slot];
        return run.length === 1 ? one : `${run.length} ${many}`;
      });
      return described.join(WORDS[locale].next);
    },
  };
}
