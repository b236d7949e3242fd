/** 8 kHz μ-law. Base64 is how models and carriers send it, and stays so unless its samples are needed. */
export type Sound = Uint8Array | string;

export function byteLengthOf(sound: Sound): number {
  return typeof sound === "string" ? Buffer.byteLength(sound, "base64") : sound.length;
}

export function bytesOf(sound: Sound): Uint8Array {
  return typeof sound === "string" ? Buffer.from(sound, "base64") : sound;
}

export function base64Of(sound: Sound): string {
  return typeof sound === "string"
    ? sound
    : Buffer.from(sound.buffer, sound.byteOffset, sound.length).toString("base64");
}

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** Text that passes can be put into JSON as it is. */
export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && BASE64.test(text);
}
