/** Writes out what would not show, or would reorder the text around it. Line breaks and joined emoji stay. */
export function exactText(text: string): string {
  return text.replace(
    /(?![\n\t]|(?<=\p{Extended_Pictographic})\ufe0f|(?<=\p{Extended_Pictographic}\ufe0f?|\p{Emoji_Modifier})\u200d)[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u2028\u2029]/gu,
    (it) => `⟨U+${it.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`,
  );
}

function isSecretHandle(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).join() === "secret";
}

/** On one line, as JSON but for its outer braces. A model can send anything as its parameters. */
export function fieldsText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value !== "object" || Array.isArray(value)) return exactText(JSON.stringify(value));
  const fields = Object.entries(value).map(
    ([name, it]) => `${name}: ${isSecretHandle(it) || it === "(secret)" ? "(secret)" : JSON.stringify(it)}`,
  );
  return exactText(fields.join(", "));
}
