import type { Report } from "./check.ts";
import { coverageLine } from "./coverage.ts";
import type { Finding } from "./finding.ts";

const figure = (count: number): string => count.toLocaleString("en-US");
const some = (count: number, noun: string): string => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const indented = (lines: readonly string[], by: number): string[] => lines.map((it) => " ".repeat(by) + it);

const nounOf = ({ calls }: Report): string => (calls === false ? "run" : "call");

function findingLines({ kind, message, dialogue, test }: Finding, noun: string): string[] {
  return [
    `✗ ${kind.replaceAll("_", " ")}: ${message}`,
    ...(dialogue?.length ? ["", `  The shortest ${noun} that shows it:`, ...indented(dialogue, 4)] : []),
    ...(test ? ["", "  As a test:", ...indented(test.split("\n"), 4)] : []),
    "",
  ];
}

function searchLines(report: Report): string[] {
  const { search, invariants, sound } = report;
  if (!search) return ["Nothing was searched, as the flow cannot run until these are mended."];
  const { configurations, steps, refused, states, transitions, actions, unused, bounds } = search;
  const rows: [string, string[]][] = [
    [
      "Searched",
      [
        `${some(configurations, "configuration")} in ${some(steps, "step")}, of which ${figure(refused)} were refused`,
      ],
    ],
    ["Covered", [coverageLine({ states, transitions, actions })]],
    ["Unused", unused.length > 0 ? [unused.join(", ")] : []],
    ["Not taken", sound ? transitions.missed : []],
    [
      sound ? "Upheld" : "Checked",
      invariants.length > 0 ? invariants : ["no invariants, as the flow declares none"],
    ],
    [
      "Bounds",
      [
        search.complete
          ? `${nounOf(report)}s of any length`
          : `stopped at ${some(bounds.maxConfigurations, "configuration")}`,
        "example and boundary values, and each effect's declared outcomes and failures",
        ...(bounds.detours === null
          ? []
          : [
              `at most ${some(bounds.detours, "detour")} in a call: an unusual answer to a form, an expired offer, a ring-back or a change of language`,
            ]),
      ],
    ],
  ];
  return rows.flatMap(([label, lines]) => lines.map((it, at) => (at === 0 ? label : "").padEnd(11) + it));
}

export function reportText(report: Report): string {
  const { flow, sound, findings } = report;
  const verdict = sound
    ? `✓ ${flow} is sound within these bounds.`
    : `✗ ${flow} is not proved: ${some(findings.length, "finding")}.`;
  return [
    ...findings.flatMap((it) => findingLines(it, nounOf(report))),
    ...searchLines(report),
    "",
    verdict,
  ].join("\n");
}
