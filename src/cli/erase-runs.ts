import type { Erasure, WhyKept } from "../store/erasure.ts";
import type { ListedRun } from "../store/run-source.ts";
import { openRunsBackend } from "./backend.ts";
import { counted, print, table, timeOf } from "./print.ts";
import { UsageError } from "./usage-error.ts";

interface EraseOptions {
  number?: string;
  identity?: string;
  flow?: string;
  includeParked?: boolean;
  yes?: boolean;
}

type Found = ListedRun & { why?: WhyKept };

const WHY: Record<WhyKept, string> = {
  live: "its call may be live",
  open_work: "it has open work",
  parked: "it is parked: settle it, or add --include-parked",
  fork: "a fork of it is kept",
};

/** With no number in it, as this is what gets pasted into a ticket. */
function listing(title: string, runs: Found[]): string[] {
  const rows = runs.map(({ id, startedAt, flow, status, forkedFrom, why }) => [
    `  ${id}`,
    timeOf(startedAt),
    forkedFrom ? `${flow} (fork)` : flow,
    why ? WHY[why] : status,
  ]);
  return runs.length > 0 ? [`${title} ${counted(runs.length, "run")}:`, ...table(rows)] : [];
}

/** False if a run had to be kept. */
export async function eraseRuns({
  number,
  identity,
  flow,
  includeParked,
  yes,
}: EraseOptions): Promise<boolean> {
  if (!number === !identity) throw new UsageError("Name the caller with either --number or --identity.");
  await using backend = await openRunsBackend();
  // By id, as a fork comes up with its parent and again on its own page.
  const found = new Map<string, Found>();
  const those = (kept: boolean): Found[] => [...found.values()].filter(({ why }) => Boolean(why) === kept);
  const ringing = new Set<string>();
  let page: (Omit<Erasure, "erased" | "kept"> & { erased: Found[]; kept: Found[] }) | undefined;
  try {
    do {
      const body = { number, identity, flow, includeParked, confirm: yes, before: page?.next };
      page = (await backend.api("/runs/erase", body)) as NonNullable<typeof page>;
      for (const run of [...page.erased, ...page.kept]) found.set(run.id, run);
      for (const id of page.ringing) ringing.add(id);
    } while (page.next);
  } finally {
    print(listing(yes ? "Erased" : "Would erase", those(false)));
    print(listing(yes ? "Kept" : "Would keep", those(true)));
  }
  for (const id of ringing)
    if (!found.has(id)) print([`Call ${id} is being placed, and will have a run to erase.`]);
  if (found.size + ringing.size === 0) print([`This caller has no runs${flow ? ` of ${flow}` : ""}.`]);
  if (those(false).some(({ status, forkedFrom }) => status === "parked" && !forkedFrom))
    console.error("Nothing closes what a parked run has left open in its flow's tables or in other systems.");
  if (page.unsearched)
    console.error("Runs of an earlier release have no identity. Erase those with --number.");
  if (!yes && those(false).length > 0)
    throw new UsageError("Nothing was erased. To erase them for good, add --yes.");
  return those(true).length + ringing.size === 0;
}
