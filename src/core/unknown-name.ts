/** The problem with a name that is not one of those known, if it is not. */
export function notAmong(kind: string, name: string, known: Iterable<string>): string[] {
  const names = [...known];
  return names.includes(name) ? [] : [`"${name}" is not ${kind}. There are: ${names.join(", ") || "none"}.`];
}
