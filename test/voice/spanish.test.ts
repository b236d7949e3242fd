import { describe, expect, onTestFinished, test, vi } from "vitest";
import { claimsDeed, reportsDeed } from "../../src/call/claims.ts";
import { sentencesOf } from "../../src/call/reading.ts";
import { languageFor } from "../../src/core/language.ts";
import { SPANISH_LINES } from "../../src/core/stock-lines.ts";
import { briefingOf } from "../../src/membrane/briefing.ts";
import { localModel } from "../../src/voice/local/local-model.ts";
import { Flite } from "../../src/voice/local/speech/flite.ts";
import { spanishPhones } from "../../src/voice/local/speech/spanish-sounds.ts";
import { inWords, VOCABULARY } from "../../src/voice/spanish/in-words.ts";
import { shop } from "../faults/shop.ts";
import { capturedLog } from "../support/live-run.ts";
import { pureRun } from "../support/pure-run.ts";
import { silence, tone } from "../support/rig.ts";

const flite = await Flite.load();
const never = new AbortController().signal;

test.each([
  "Le atiende la Dra. Ruiz a las 10:30 a. m. | ¿Es correcto?",
  "Sr. Gil, su cita es a las 4 p. m. del lunes. | ¿La confirma la Sra. Gil?",
  "Es a las 10:30 A. M. | ¿De acuerdo?",
  "Es a las 10:30 a. m. | ¿de acuerdo?",
  "¿Dr. Ruiz o Dra. Paz? | ¡Gracias!",
  "No. | ¿Quiere otra hora?",
  "Son $40, ¿acepta?",
  "You see Dr. Ruiz at 10:30 AM. | Shall I book it?",
  "You see Dr. May at 10:30 a.m. | Is that right?",
  "Your code is H X D. | Is that right?",
  "It is on Elm St. | Do you agree?",
  "It is for John F. Will. | Agreed?",
])("%j is split into sentences", (marked) => {
  expect(sentencesOf(marked.replaceAll(" | ", " "))).toEqual(marked.split(" | "));
});

test.each([
  ["He reservado su cita.", true],
  ["Su cita ha sido cancelada.", true],
  ["Ya está confirmada para el lunes.", true],
  ["Su cita quedó programada.", true],
  ["Ya le envié el dinero.", true],
  ["Acabo de cancelarla.", true],
  ["¡Listo! Hasta el lunes.", true],
  ["No se preocupe, ya la he cambiado.", true],
  ["Todavía no la he reservado.", false],
  ["No se ha cambiado nada.", false],
  ["¿Quiere que la reserve?", false],
  ["¿Se ha cancelado su vuelo?", false],
  ["Avíseme cuando esté listo.", false],
])("whether %j claims a deed: %s", (words, claims) => {
  expect(claimsDeed(words)).toBe(claims);
});

test("a flow's Spanish words can report a deed", () => {
  const texts = ["Su cita está reservada.", "Nada fue enviado.", "¿Qué día prefiere?"];
  expect(texts.map(reportsDeed)).toEqual([true, false, false]);
});

test.each([
  ["Dra. Ruiz, a la 1:30 p. m.", "doctora Ruiz, a la una y treinta de la tarde."],
  ["a las 10:05 a. m. con ella", "a las diez y cinco de la mañana con ella"],
  ["a las 9 PM. ¿Bien?", "a las nueve de la noche. ¿Bien?"],
  ["12:00 p.m., 21:00", "doce del mediodía, veintiuna"],
  ["31 de enero de 2027", "treinta y uno de enero de dos mil veintisiete"],
  ["2027-01-05", "cinco de enero de dos mil veintisiete"],
  ["$1,250.50", "mil doscientos cincuenta dólares con cincuenta centavos"],
  ["-$21.01", "menos veintiún dólares con un centavo"],
  ["$1.00 y $2,000,000", "un dólar y dos millones de dólares"],
  ["100, 101 y 31.000", "cien, ciento uno y treinta y un mil"],
  ["3,5%", "tres punto cinco por ciento"],
  ["007 y 555-0177", "cero cero siete y cinco cinco cinco, cero uno siete siete"],
  ["H X 2, AB1", "hache equis dos, a be uno"],
  ["2 amigos y 3 a mano", "dos amigos y tres a mano"],
])("%j is said as %j", (text, words) => {
  expect(inWords(text)).toBe(words);
});

test("numbers, amounts and times need no word outside the vocabulary", () => {
  const known = new Set(VOCABULARY.flatMap((phrase) => phrase.split(" ")));
  const texts = Array.from({ length: 1_440 }, (_, n) => {
    const minutes = String(n % 60).padStart(2, "0");
    return `${n} $${n ** 3}.${minutes} ${Math.floor(n / 60)}:${minutes} ${(n % 12) + 1} ${"ap"[n % 2]}m`;
  });
  expect(texts.flatMap((text) => inWords(text).split(" ")).filter((word) => !known.has(word))).toEqual([]);
});

test.each([
  ["jueves", "hh w eh1 b eh0 s"],
  ["miércoles", "m y eh1 r k ow0 l eh0 s"],
  ["ciudad", "s y uw0 dh aa1 dh"],
  ["veinte", "b ey1 n t eh0"],
  ["día", "d iy1 aa0"],
  ["muy", "m w iy1"],
  ["quince", "k iy1 n s eh0"],
])("the local voice sounds %s as %s", (word, phones) => {
  expect(spanishPhones(word)).toBe(phones);
});

test.each([
  SPANISH_LINES.useKeypad,
  VOCABULARY.join(" "),
  '<audio src="x"> & 漢字 ß h pst üü',
  "a".repeat(200),
])("the local voice makes sound of Spanish text %#", async (text) => {
  expect((await flite.speak(text, "es")).length).toBeGreaterThan(4_000);
});

describe("the local engine, in Spanish,", async () => {
  const speech = Buffer.concat([await flite.speak("yes"), silence(1_200)]).toString("base64");
  const { view: english } = pureRun(shop());
  const spanish = { ...english, language: languageFor("es", { timeZone: "UTC" }) };

  async function opened(view, recognise = vi.fn()) {
    const speaker = { speak: vi.fn(() => [tone(100)]) };
    const listener = { speechStarted: vi.fn(), speechEnded: vi.fn(), transcript: vi.fn() };
    const session = await localModel({ recognise }, speaker, capturedLog().log).open(
      briefingOf(view),
      listener,
    );
    onTestFinished(() => session.close());
    const reply = () => session.reply({ audio: vi.fn(), itemDone: vi.fn() }, never);
    const transcripts = () => listener.transcript.mock.calls.map(([, ...rest]) => rest);
    return { session, recognise, speaker, reply, transcripts };
  }

  test.each([undefined, { text: "¿Acepta?" }])(
    "recognises nothing, and asks for keys (%j)",
    async (readBack) => {
      const it = await opened({ ...spanish, readBack });
      it.session.hear(speech);
      expect(await it.reply()).toEqual([]);
      expect(it.speaker.speak.mock.calls).toEqual([[SPANISH_LINES.useKeypad, never, { locale: "es" }]]);
      expect([it.recognise.mock.calls, it.transcripts()]).toEqual([[], [["", false]]]);
    },
  );

  test("drops what it was recognising when the language changed", async () => {
    const recognition = Promise.withResolvers();
    const it = await opened({ ...english, readBack: { text: "Agreed?" } }, () => recognition.promise);
    it.session.hear(speech);
    await it.session.brief(briefingOf(spanish));
    recognition.resolve({ text: "4 7 1 1", sure: true });
    expect([await it.reply(), it.transcripts()]).toEqual([[], [["", false]]]);
  });

  test("still takes a typed turn", async () => {
    const it = await opened(spanish);
    it.session.tell({ from: "caller", text: "4711" });
    expect(await it.reply()).toMatchObject([{ arguments: expect.stringContaining("4711") }]);
  });
});
