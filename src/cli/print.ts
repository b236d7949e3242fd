import { printable } from "./printable.ts";

/** Any line may hold a caller's words. */
export function print(lines: readonly string[]): void {
  for (const line of lines) console.log(printable(line));
}

export function printJson(value: unknown): void {
  print([JSON.stringify(value)]);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function timeOf(at: number | string): string {
  return new Date(at).toJSON()?.replace(/\.\d+Z$/, "Z") ?? "never";
}

export function table(rows: readonly string[][]): string[] {
  const shown = rows.map((row) => row.map(printable));
  const widths = (shown[0] ?? []).map((_, at) =>
    shown.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  return shown.map((row) =>
    row
      .map((text, at) => text.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
