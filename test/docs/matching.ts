const linesOf = (text) =>
  text
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter(Boolean);

/** Whether each stretch between `// ...` lines is in the source, in order and with no line left out. */
export function isExcerpt(excerpt, source) {
  const joined = (text) => `\n${linesOf(text).join("\n")}\n`;
  const whole = joined(source);
  let at = 0;
  return excerpt.split(/^\s*(?:\/\/|#) \.\.\.$/m).every((stretch) => {
    if (!stretch.trim()) return excerpt.trim() !== "";
    const found = whole.indexOf(joined(stretch), at);
    at = found + joined(stretch).length - 1;
    return found >= 0;
  });
}

const TIME = /(\d{4}-\d\d-\d\dT)?\d\d:\d\d:\d\d(\.\d+Z)?/g;
const ID = /\b[\da-f]{8}(-[\da-f-]{27})?\b/g;
const steady = (text) => linesOf(text.replace(TIME, "TIME").replace(ID, "ID"));

/** The first line that a page shows and that was not printed in that order. */
export function unprinted(shown, printed) {
  const lines = steady(printed);
  let at = 0;
  return steady(shown).find((line) => {
    const pattern = new RegExp(`^${line.split("…").map(RegExp.escape).join(".*")}$`);
    at = lines.findIndex((it, index) => index >= at && pattern.test(it)) + 1;
    return at === 0;
  });
}
