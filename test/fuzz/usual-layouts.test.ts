import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { byteLengthOf, isBase64 } from "../../src/audio/sound.ts";
import { parseFrame } from "../../src/carriers/frames.ts";
import { parseServerEvent } from "../../src/voice/openai/events.ts";

const audio = fc
  .uint8Array({ minLength: 1, maxLength: 40 })
  .map((bytes) => Buffer.from(bytes).toString("base64"));
const stray = fc.constantFrom(...'"\\{}:,=-_ /+Aa0é\n', "\\/", "\\u0041", "Ł", "");

const LAYOUTS = {
  Twilio: [
    parseFrame,
    (payload) => ({
      event: "media",
      sequenceNumber: "3",
      media: { track: "inbound", chunk: "2", timestamp: "5", payload },
      streamSid: "MZ18ad",
    }),
  ],
  Telnyx: [
    parseFrame,
    (payload) => ({
      event: "media",
      sequence_number: "4",
      media: { track: "inbound", chunk: "2", timestamp: "5", payload },
      stream_id: "32DE-0DEA",
    }),
  ],
  OpenAI: [
    parseServerEvent,
    (delta) => ({
      type: "response.output_audio.delta",
      event_id: "event_1",
      response_id: "resp_1",
      item_id: "item_1",
      output_index: 0,
      content_index: 0,
      delta,
    }),
  ],
};

function outcome(parse, text) {
  try {
    return parse(text);
  } catch {
    // An event of a kind that no call needs is not read to its end.
    return undefined;
  }
}

test.each(Object.entries(LAYOUTS))(
  "audio from %s is read without JSON.parse, and any damage to it as JSON.parse would",
  (_, [parse, layout]) => {
    const sound = JSON.stringify(layout("AAE="));
    const spy = vi.spyOn(JSON, "parse");
    const read = parse(sound);
    const parses = spy.mock.calls.length;
    spy.mockRestore();
    expect([parses, read.delta ?? read.media.payload]).toEqual([0, "AAE="]);

    const property = fc.property(audio, fc.nat(), fc.nat(1), stray, (payload, place, removed, added) => {
      const whole = JSON.stringify(layout(payload));
      const at = place % whole.length;
      const text = whole.slice(0, at) + added + whole.slice(at + removed);
      // A leading space means nothing in JSON, and fits no layout.
      expect(outcome(parse, text)).toEqual(outcome(parse, ` ${text}`));
    });
    fc.assert(property, { seed: 9, numRuns: 3_000 });
  },
);

test("base64 is told from other text, and measured without decoding", () => {
  const strict = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
  const property = fc.property(
    fc.oneof(
      audio,
      fc.string({ unit: stray, maxLength: 8 }),
      fc.string({ unit: fc.constantFrom("A", "=", " ", "Ł"), maxLength: 8 }),
    ),
    (text) => {
      expect(isBase64(text)).toBe(strict.test(text));
      if (strict.test(text)) expect(byteLengthOf(text)).toBe(Buffer.from(text, "base64").length);
    },
  );
  fc.assert(property, { seed: 9, numRuns: 3_000 });
});
