import type { Cost } from "../../api/cost.ts";

const WHOLE = new Intl.NumberFormat("en-US");
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const PRECISE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export function count(amount: number, one?: string, many = `${one}s`): string {
  return one ? `${WHOLE.format(amount)} ${amount === 1 ? one : many}` : WHOLE.format(amount);
}

export function percent(part: number, whole: number): string {
  const share = whole > 0 ? (100 * part) / whole : 0;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}

/** `rough`: in its largest unit alone. */
export function duration(ms: number, { rough = false } = {}): string {
  if (ms < 999.5) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 9_950 && !rough) return `${(ms / 1_000).toFixed(1)} s`;
  const pair = (amount: number, per: number, large: string, small: string): string =>
    `${Math.floor(amount / per)} ${large}${amount % per && !rough ? ` ${amount % per} ${small}` : ""}`;
  const [seconds = 0, minutes = 0, hours = 0] = [1_000, 60_000, 3_600_000].map((unit) =>
    Math.round(ms / unit),
  );
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3_600) return pair(seconds, 60, "min", "s");
  return minutes < 1_440 ? pair(minutes, 60, "h", "min") : pair(hours, 24, "d", "h");
}

/** A place in a run, such as 1:05. */
export function offset(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1_000));
  if (seconds >= 3_600) return duration(ms);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function dateTime(iso: string): string {
  return DATE.format(new Date(iso));
}

export function exactTime(iso: string): string {
  return PRECISE.format(new Date(iso));
}

export function between(from: string, to: string): number {
  return Date.parse(to) - Date.parse(from);
}

/** A sum that leaves some responses out must not pass for the whole. */
export function dollars({
  dollars,
  responses,
  unpriced,
}: Pick<Cost, "dollars" | "responses" | "unpriced">): string {
  if (responses > 0 && unpriced === responses) return "no price";
  const sum = `$${dollars.toFixed(dollars > 0 && dollars < 1 ? 4 : 2)}`;
  return unpriced > 0 ? `${sum}+` : sum;
}
