import { expect, test } from "vitest";
import { demodulate, spoken } from "../../scripts/chaos-run/modem.ts";
import { tone } from "../../src/testing/realtime/sound.ts";

test("only a text that played to its end is heard, whatever sounds surround it", () => {
  const cut = spoken("Do you accept?").subarray(0, 900);
  const silence = new Uint8Array(800).fill(0xff);
  const beep = tone({ type: "audio/pcmu" }, 100);
  const line = Buffer.concat([
    beep,
    spoken("I have sent £5."),
    cut,
    spoken("Sorry."),
    silence,
    spoken("Yes?"),
    cut,
  ]);
  expect(demodulate(line)).toEqual(["I have sent £5.", "Sorry.", "Yes?"]);
});

test("wherever a text is cut off, no part of it is taken for the whole", () => {
  const text = "Your reference is 1 0 0 3.";
  const audio = spoken(text);
  const next = spoken("Sorry.");
  const heard = Array.from(audio, (_, at) => demodulate(Buffer.concat([audio.subarray(0, at), next])));
  expect(new Set(heard.flat())).toEqual(new Set([text, "Sorry."]));
});
