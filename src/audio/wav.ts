import { decodeAlaw, decodeMulaw, encodeMulaw, PHONE_RATE } from "./g711.ts";
import { resample } from "./resample.ts";

/** Its message is written to follow a file's name and a colon. */
export class AudioFileError extends Error {
  override name = "AudioFileError";
}

interface Format {
  codec: number;
  channels: number;
  rate: number;
  bytesPerSample: number;
}

const CODEC = { pcm: 1, float: 3, alaw: 6, mulaw: 7, extensible: 0xfffe };
const CODEC_NAMES: Record<number, string> = { 2: "ADPCM", 17: "IMA ADPCM", 49: "GSM", 85: "MP3" };
const LOWEST_RATE = 1000;
const HIGHEST_RATE = 768_000;
const CONVERT = "Convert it with: ffmpeg -i INPUT -ac 1 -ar 8000 output.wav";
const OTHER_KINDS: [name: string, opening: RegExp][] = [
  // After 0xff, 0xfe would be the byte order mark of a UTF-16 text.
  ["MP3", /^(ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/],
  ["AAC", /^\xff[\xf1\xf9]/],
  ["Ogg", /^OggS/],
  ["FLAC", /^fLaC/],
  ["M4A", /^.{4}ftyp/s],
  ["AIFF", /^FORM.{4}AIF/s],
  ["WebM", /^.E\xdf\xa3/s],
  ["CAF", /^caff/],
  ["AU", /^\.snd/],
  ["AMR", /^#!AMR/],
  ["big-endian RIFX", /^RIFX/],
];

function textAt(bytes: Uint8Array, start: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(start, start + length));
}

function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function damaged(fault: string): AudioFileError {
  return new AudioFileError(`this WAV file is damaged (${fault}). Record or export it again.`);
}

function requireWav(bytes: Uint8Array): void {
  if (bytes.length === 0) throw new AudioFileError("the file is empty. Give a WAV recording.");
  const opening = textAt(bytes, 0, 12);
  if (/^(RIFF|RF64).{4}WAVE/s.test(opening)) return;
  const kind = OTHER_KINDS.find(([, pattern]) => pattern.test(opening))?.[0];
  if (kind) throw new AudioFileError(`this is ${kind} audio, not WAV. ${CONVERT}`);
  throw new AudioFileError("this is not audio: it has no WAV header. Give a WAV recording.");
}

function startsChunk(bytes: Uint8Array, at: number): boolean {
  if (at + 8 > bytes.length || !/^[\w ]{4}$/.test(textAt(bytes, at, 4))) return false;
  return at + 8 + viewOf(bytes).getUint32(at + 4, true) <= bytes.length;
}

function readChunks(bytes: Uint8Array): Map<string, Uint8Array> {
  const chunks = new Map<string, Uint8Array>();
  for (let at = 12; at + 8 <= bytes.length; ) {
    const name = textAt(bytes, at, 4);
    const start = at + 8;
    const declared = viewOf(bytes).getUint32(at + 4, true);
    // A recorder that writes to a pipe cannot go back to fill in the size.
    const streamed = name === "data" && declared === 0 && !startsChunk(bytes, start);
    const end = streamed ? bytes.length : start + declared;
    if (!chunks.has(name)) chunks.set(name, bytes.subarray(start, end));
    // An odd-sized chunk should be followed by a zero, which some writers leave out.
    at = declared % 2 === 1 && !/^[\w ]{4}$/.test(textAt(bytes, end, 4)) ? end + 1 : end;
  }
  return chunks;
}

function readFormat(chunk: Uint8Array | undefined): Format {
  if (!chunk || chunk.length < 16) throw damaged("its format header is missing or cut short");
  const view = viewOf(chunk);
  const tag = view.getUint16(0, true);
  const channels = view.getUint16(2, true);
  const rate = view.getUint32(4, true);
  if (channels === 0) throw damaged("it claims no channels");
  if (rate < LOWEST_RATE || rate > HIGHEST_RATE) throw damaged(`it claims a sample rate of ${rate} Hz`);
  const codec = tag === CODEC.extensible && chunk.length >= 26 ? view.getUint16(24, true) : tag;
  return { codec, channels, rate, bytesPerSample: Math.ceil(view.getUint16(14, true) / 8) };
}

function readSamples(data: Uint8Array, { codec, bytesPerSample }: Format): Float32Array {
  const view = viewOf(data);
  const each = (read: (at: number) => number): Float32Array => {
    const samples = new Float32Array(Math.floor(data.length / bytesPerSample));
    for (let i = 0; i < samples.length; i++) {
      samples[i] = Math.max(-1, Math.min(1, read(i * bytesPerSample) || 0));
    }
    return samples;
  };
  if (codec === CODEC.mulaw) return decodeMulaw(data);
  if (codec === CODEC.alaw) return decodeAlaw(data);
  if (codec === CODEC.float && bytesPerSample === 4) return each((at) => view.getFloat32(at, true));
  if (codec === CODEC.float && bytesPerSample === 8) return each((at) => view.getFloat64(at, true));
  if (codec === CODEC.pcm) {
    if (bytesPerSample === 1) return each((at) => view.getUint8(at) / 128 - 1);
    if (bytesPerSample === 2) return each((at) => view.getInt16(at, true) / 2 ** 15);
    if (bytesPerSample === 3)
      return each((at) => view.getInt16(at + 1, true) / 2 ** 15 + view.getUint8(at) / 2 ** 23);
    if (bytesPerSample === 4) return each((at) => view.getInt32(at, true) / 2 ** 31);
  }
  const name = CODEC_NAMES[codec] ?? `number ${codec}, ${bytesPerSample * 8}-bit`;
  throw new AudioFileError(`this WAV file's codec (${name}) is not supported. ${CONVERT}`);
}

/**
 * A plain average would fade speech that is in one channel of many, and cancel it where two are wired in
 * opposite phase. So channels are turned to agree with the loudest, and the mix is given that one's peak.
 */
function mixDown(interleaved: Float32Array, channels: number): Float32Array {
  if (channels === 1) return interleaved;
  const length = Math.floor(interleaved.length / channels);
  const tracks = Array.from({ length: channels }, (_, channel) =>
    new Float32Array(length).map((_, i) => interleaved[i * channels + channel] ?? 0),
  );
  const peak = (track: Float32Array): number => track.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
  const loudest = tracks.reduce((best, track) => (peak(track) > peak(best) ? track : best));
  const mix = new Float32Array(length);
  for (const track of tracks) {
    const sign = track.reduce((sum, x, i) => sum + x * (loudest[i] ?? 0), 0) < 0 ? -1 : 1;
    for (let i = 0; i < length; i++) mix[i] = (mix[i] ?? 0) + sign * (track[i] ?? 0);
  }
  const gain = peak(loudest) / (peak(mix) || 1);
  return mix.map((x) => x * gain);
}

/** Reads a WAV file as mono, or throws an `AudioFileError`. */
export function decodeWav(bytes: Uint8Array): { samples: Float32Array; rate: number } {
  requireWav(bytes);
  const chunks = readChunks(bytes);
  const format = readFormat(chunks.get("fmt "));
  const samples = mixDown(readSamples(chunks.get("data") ?? new Uint8Array(0), format), format.channels);
  if (samples.length === 0) throw new AudioFileError("this WAV file holds no samples. Record it again.");
  return { samples, rate: format.rate };
}

/** Reads a WAV file as a phone line would carry it: mono μ-law at 8 kHz. */
export function wavToMulaw(bytes: Uint8Array): Uint8Array {
  const { samples, rate } = decodeWav(bytes);
  return encodeMulaw(resample(samples, rate, PHONE_RATE));
}

/** What comes before so many 16-bit samples of each channel. */
export function wavHeader(
  length: number,
  rate: number,
  channels: number,
): { header: Uint8Array; fileBytes: number } {
  const header = new Uint8Array(44);
  const fileBytes = header.length + length * channels * 2;
  const view = viewOf(header);
  const write = (at: number, text: string): void =>
    header.set(
      Array.from(text, (c) => c.charCodeAt(0)),
      at,
    );
  write(0, "RIFF");
  view.setUint32(4, fileBytes - 8, true);
  write(8, "WAVEfmt ");
  view.setUint32(16, 16, true);
  view.setUint16(20, CODEC.pcm, true);
  view.setUint16(22, channels, true);
  view.setUint32(24, rate, true);
  view.setUint32(28, rate * channels * 2, true);
  view.setUint16(32, channels * 2, true);
  view.setUint16(34, 16, true);
  write(36, "data");
  view.setUint32(40, fileBytes - header.length, true);
  return { header, fileBytes };
}

/** Interleaves channels of one length. */
export function pcm16(channels: readonly Float32Array[]): Uint8Array {
  const bytes = new Uint8Array((channels[0]?.length ?? 0) * channels.length * 2);
  const view = viewOf(bytes);
  for (const [channel, samples] of channels.entries()) {
    samples.forEach((sample, i) => {
      const pcm = Math.max(-32768, Math.min(32767, Math.round(sample * 32768)));
      view.setInt16((i * channels.length + channel) * 2, pcm, true);
    });
  }
  return bytes;
}

/** Writes 16-bit mono. */
export function encodeWav(samples: Float32Array, rate: number): Uint8Array {
  const { header, fileBytes } = wavHeader(samples.length, rate, 1);
  const bytes = new Uint8Array(fileBytes);
  bytes.set(header);
  bytes.set(pcm16([samples]), header.length);
  return bytes;
}
