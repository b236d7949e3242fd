import { expect, test } from "vitest";
import { decodeMulaw, encodeMulaw, mulawToAlaw } from "../../src/audio/g711.ts";
import { AudioFileError, decodeWav, encodeWav, wavToMulaw } from "../../src/audio/wav.ts";
import { largestGap, tone } from "./tone.ts";

const SOUND = tone(440, 8000, 801);
const latin1 = (text: string): Buffer => Buffer.from(text, "latin1");

function chunk(name: string, body: Uint8Array, size = body.length): Buffer {
  const header = latin1(`${name}....`);
  header.writeUInt32LE(size, 4);
  return Buffer.concat([header, body, Buffer.alloc(body.length % 2)]);
}

function format(codec: number, bits: number, { channels = 1, rate = 8000, extensible = false } = {}): Buffer {
  const body = Buffer.alloc(extensible ? 40 : 16);
  body.writeUInt16LE(extensible ? 0xfffe : codec, 0);
  body.writeUInt16LE(channels, 2);
  body.writeUInt32LE(rate, 4);
  body.writeUInt16LE(bits, 14);
  if (extensible) body.writeUInt16LE(codec, 24);
  return chunk("fmt ", body);
}

function wav(...chunks: Buffer[]): Buffer {
  return chunk("RIFF", Buffer.concat([latin1("WAVE"), ...chunks]));
}

function integers(bytes: number, samples = SOUND): Buffer {
  const data = Buffer.alloc(samples.length * bytes);
  for (const [i, sample] of samples.entries()) {
    data.writeIntLE(Math.round(sample * 2 ** (bytes * 8 - 1)), i * bytes, bytes);
  }
  return data;
}

test.each([
  ["8-bit", 1, 8, Uint8Array.from(SOUND, (sample) => Math.round(sample * 128) + 128)],
  ["16-bit", 1, 16, integers(2)],
  ["24-bit", 1, 24, integers(3)],
  ["32-bit", 1, 32, integers(4)],
  ["32-bit float", 3, 32, new Uint8Array(SOUND.buffer)],
  ["64-bit float", 3, 64, new Uint8Array(Float64Array.from(SOUND).buffer)],
  ["A-law", 6, 8, mulawToAlaw(encodeMulaw(SOUND))],
  ["μ-law", 7, 8, encodeMulaw(SOUND)],
])("%s samples are read, under a plain or an extensible header", (_, codec, bits, data) => {
  for (const extensible of [false, true]) {
    const { samples } = decodeWav(wav(format(codec, bits, { extensible }), chunk("data", data)));
    expect(samples).toHaveLength(SOUND.length);
    expect(largestGap(samples, SOUND)).toBeLessThan(0.03);
  }
});

test.each([
  [
    "odd-sized chunks around the samples",
    [chunk("LIST", latin1("odd")), chunk("data", integers(2)), chunk("id3 ", latin1("x"))],
  ],
  [
    "an odd-sized chunk left unpadded",
    [chunk("LIST", latin1("odd")).subarray(0, -1), chunk("data", integers(2))],
  ],
  ["a streamed size of 0", [chunk("data", integers(2), 0)]],
  ["a streamed size of 0xFFFFFFFF", [chunk("data", integers(2), 0xffffffff)]],
])("a file with %s is read whole", (_, chunks) => {
  const { samples } = decodeWav(wav(format(1, 16), ...chunks));
  expect(samples).toHaveLength(SOUND.length);
  expect(largestGap(samples, SOUND)).toBeLessThan(0.001);
});

test.each([
  ["both channels", [1, 1]],
  ["one channel of six", [0, 0, 0, 0, 1, 0]],
  ["two channels of opposite phase", [1, -1]],
])("speech in %s keeps its level", (_, gains) => {
  const interleaved = Float32Array.from([...SOUND].flatMap((sample) => gains.map((gain) => gain * sample)));
  const file = wav(format(1, 16, { channels: gains.length }), chunk("data", integers(2, interleaved)));
  expect(largestGap(decodeWav(file).samples, SOUND)).toBeLessThan(0.001);
});

test("a written file reads back, and reaches the phone at its own pitch and length", () => {
  const file = encodeWav(tone(440, 44100, 44100), 44100);
  expect(decodeWav(file).rate).toBe(44100);
  expect(largestGap(tone(440, 8000, 8000), decodeMulaw(wavToMulaw(file)), 80)).toBeLessThan(0.02);
});

test.each([
  ["an empty file", latin1(""), /is empty/],
  ["text", latin1("six seven eight nine"), /not audio/],
  ["UTF-16 text", latin1("\xff\xfes\0i\0x\0"), /not audio/],
  ["a tagged MP3", latin1("ID3\x04\0"), /MP3.*ffmpeg/],
  ["a bare MP3", latin1("\xff\xfb\x90\0"), /MP3.*ffmpeg/],
  ["Ogg", latin1("OggS\0"), /Ogg.*ffmpeg/],
  ["FLAC", latin1("fLaC\0"), /FLAC.*ffmpeg/],
  ["M4A", latin1("\0\0\0\x20ftypM4A "), /M4A.*ffmpeg/],
  ["AIFF", latin1("FORM\0\0\0\nAIFF"), /AIFF.*ffmpeg/],
  ["GSM in a WAV", wav(format(49, 0), chunk("data", integers(2))), /GSM.*ffmpeg/],
  ["a WAV cut short in its header", wav(format(1, 16)).subarray(0, 25), /damaged/],
  ["a WAV with no rate", wav(format(1, 16, { rate: 0 }), chunk("data", integers(2))), /damaged.*0 Hz/],
  ["a WAV of no length", encodeWav(new Float32Array(0), 8000), /no samples/],
  [
    "a WAV with only a tag",
    wav(format(1, 16), chunk("data", latin1("")), chunk("LIST", latin1("INFO"))),
    /no samples/,
  ],
])("%s is refused with its cause", (_, bytes, message) => {
  expect(() => decodeWav(bytes)).toThrow(AudioFileError);
  expect(() => decodeWav(bytes)).toThrow(message);
});
