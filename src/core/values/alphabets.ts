import type { Locale } from "../language.ts";
import { SMALL_NUMBERS, SPANISH_SMALL_NUMBERS } from "./number-words.ts";
import { setOf } from "./tokens.ts";

export const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

/** The word that makes each letter clear, from A to Z. */
export const EXAMPLES: Record<Locale, readonly string[]> = {
  en: [
    ...setOf(`alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar
    papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu`),
  ],
  es: [
    ...setOf(`Antonio Barcelona Carmen dedo España Francia gato hotel Italia José kilo Lima Madrid Navarra
    oso Perú queso Roma Sevilla Toledo uva Valencia Washington xilófono yegua zapato`),
  ],
};

/** "B bee be; C see" gives each name with the letter before it. A name's words are joined by underscores. */
function tableOf(text: string): ReadonlyMap<string, string> {
  return new Map(
    text.split(";").flatMap((entry) => {
      const [letter = "", ...names] = entry.trim().split(/\s+/);
      return names.map((name): [string, string] => [name.replaceAll("_", " "), letter]);
    }),
  );
}

export const NATO: ReadonlyMap<string, string> = new Map(
  [...EXAMPLES.en, "alfa", "juliett", "juliette", "whisky"].map((word) => [
    word.replace("-", ""),
    word.charAt(0).toUpperCase(),
  ]),
);

/** Letters as a transcript writes their names. */
export const LETTER_NAMES: Record<Locale, ReadonlyMap<string, string>> = {
  en: tableOf(`A ay; B bee be; C see sea cee; D dee; E ee; F ef eff; G gee; H aitch haitch; I eye; J jay;
    K kay; L el ell; M em; N en; O oh; P pee pea; Q cue queue; R are ar; S ess; T tee tea; U you; V vee;
    W double_you double_u doubleyou; X ex; Y why wye; Z zee zed`),
  es: tableOf(`B be be_larga be_grande be_alta b_larga b_grande b_alta ve_larga ve_grande; C ce; D de; F efe;
    G ge; H hache ache; I i_latina; J jota; K ka; L ele; LL elle; M eme; N ene; P pe; Q cu; R erre ere; S ese;
    T te; V uve ve ve_corta ve_chica ve_baja v_corta v_chica v_baja be_corta be_chica b_chica; X equis;
    W uve_doble ve_doble v_doble doble_u doble_ve doble_uve doble_v; Y i_griega y_griega ye; Z zeta ceta`),
};

/** Letters and names of letters that are also words of a sentence. */
export const ALSO_WORDS: Record<Locale, ReadonlySet<string>> = {
  en: setOf("a i be see sea eye oh are tea you why ex queue el en"),
  es: setOf("a o y de te ese ve"),
};

/** Names of letters that are also names of people. */
export const ALSO_PEOPLE = setOf("jay kay dee bee gee em elle");

/** People say the digits of a code singly or in pairs. */
export const NUMBER_NAMES: Record<Locale, ReadonlyMap<string, number>> = {
  en: new Map(SMALL_NUMBERS).set("niner", 9),
  es: SPANISH_SMALL_NUMBERS,
};

/** The letters on each key of a phone, from 0 to 9. */
export const KEY_LETTERS = ["", "", "ABC", "DEF", "GHI", "JKL", "MNO", "PQRS", "TUV", "WXYZ"] as const;
