/** One line of the report. Without a target, it is for information. */
export interface Finding {
  figure: string;
  measured: string;
  target?: { text: string; met: boolean };
}

const KB = 1024;

export function ms(value: number): string {
  return `${value.toFixed(value < 10 ? 2 : 0)} ms`;
}

export function kb(bytes: number): string {
  return `${Math.round(bytes / KB).toLocaleString("en-US")} KB`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}×`;
}

/** A figure that is NaN, because nothing was sampled, meets no target. */
export function atMost(
  figure: string,
  value: number,
  limit: number,
  show: (value: number) => string,
): Finding {
  return { figure, measured: show(value), target: { text: `at most ${show(limit)}`, met: value <= limit } };
}

export function atLeast(
  figure: string,
  value: number,
  limit: number,
  show: (value: number) => string,
): Finding {
  return { figure, measured: show(value), target: { text: `at least ${show(limit)}`, met: value >= limit } };
}

export function table(findings: readonly Finding[]): string {
  const rows = findings.map(({ figure, measured, target }) =>
    [figure, measured, target?.text ?? "", target ? (target.met ? "met" : "MISSED") : ""].join(" | "),
  );
  return ["Figure | Measured | Target | ", "--- | --- | --- | ---", ...rows]
    .map((row) => `| ${row} |`)
    .join("\n");
}
