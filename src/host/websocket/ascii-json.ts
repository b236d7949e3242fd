function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** JSON that can take the shortcut, whatever language its strings are in. */
export function asciiJson(value: object): string {
  return JSON.stringify(value).replace(/[^ -~]/g, escaped);
}
