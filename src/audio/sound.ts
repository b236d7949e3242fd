/** 8 kHz μ-law. Base64 is how models and carriers send it, and stays so unless its samples are needed. */
export type Sound = Uint8Array | string;

export function byteLengthOf(sound: Sound): number {
  return typeof sound === "string" ? (sound.length / 4) * 3 - paddingOf(sound) : sound.length;
}

export function bytesOf(sound: Sound): Uint8Array {
  return typeof sound === "string" ? Buffer.from(sound, "base64") : sound;
}

export function base64Of(sound: Sound): string {
  return typeof sound === "string"
    ? sound
    : Buffer.from(sound.buffer, sound.byteOffset, sound.length).toString("base64");
}

/** Text that passes can be put into JSON as it is. A loop or a regular expression takes five times as long. */
export function isBase64(text: string): boolean {
  try {
    // It would pass over white space and missing padding, which the length gives away.
    return text.length % 4 === 0 && atob(text).length === byteLengthOf(text);
  } catch {
    return false;
  }
}

function paddingOf(base64: string): number {
  const { length } = base64;
  return base64[length - 1] !== "=" ? 0 : base64[length - 2] === "=" ? 2 : 1;
}
