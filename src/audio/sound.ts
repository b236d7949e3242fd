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

const NOT_BASE64 = Uint8Array.from({ length: 128 }, (_, code) =>
  /[A-Za-z0-9+/]/.test(String.fromCharCode(code)) ? 0 : 1,
);

/** Text that passes can be put into JSON as it is. A regular expression takes four times as long. */
export function isBase64(text: string): boolean {
  let faults = text.length % 4;
  for (let at = text.length - paddingOf(text) - 1; at >= 0; at--) {
    const code = text.charCodeAt(at);
    faults |= (code >> 7) | (NOT_BASE64[code & 0x7f] ?? 1);
  }
  return faults === 0;
}

function paddingOf(base64: string): number {
  const { length } = base64;
  return base64[length - 1] !== "=" ? 0 : base64[length - 2] === "=" ? 2 : 1;
}
