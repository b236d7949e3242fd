function encodingOf(bytes: Uint8Array): string {
  const [first, second] = bytes;
  // Without a mark, UTF-16 shows in its first character, which in these files is ASCII.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second !== 0) ? "utf-16be" : "utf-8";
}

/** UTF-8 or UTF-16, without its byte order mark and with every line ending as \n. See `unreadableAt`. */
export function decodeText(source: Uint8Array | string): string {
  const text = typeof source === "string" ? source : new TextDecoder(encodingOf(source)).decode(source);
  return text.replace(/^\ufeff+/, "").replace(/\r\n?/g, "\n");
}

/** Where the text has a control character, or the mark of bytes that did not decode, or else -1. */
export function unreadableAt(text: string): number {
  return text.search(/(?![\t\n\r])[\p{Cc}\p{Cs}\ufffd]/u);
}
