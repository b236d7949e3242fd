import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import Elk from "elkjs/lib/elk-api.js";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";
import type { Box, Chart } from "../../api/chart.ts";
import { type Layout, layOut } from "../../chart/layout.ts";

const DEADLINE_MS = 60_000;
const BRIEF_NOTE = /^(runs |form |agenda|must be heard|waits for approval)/;

let elk: InstanceType<typeof Elk> | undefined;

/** Without guards, and the notes that only an author needs. */
function brief({ root, arrows }: Chart): Chart {
  const plain = (box: Box): Box => ({
    ...box,
    notes: box.notes.filter((note) => BRIEF_NOTE.test(note)),
    boxes: box.boxes.map(plain),
  });
  return { root: plain(root), arrows: arrows.map((arrow) => ({ ...arrow, labels: arrow.events })) };
}

/** In a worker, as a large chart takes seconds and a call's audio passes through this thread. */
async function inWorker(chart: Chart): Promise<Layout> {
  const worker = elk ?? new Elk({ workerUrl });
  elk = worker;
  let timer: number | undefined;
  const overdue = new Promise<never>((_, reject) => {
    timer = window.setTimeout(() => {
      worker.terminateWorker();
      if (elk === worker) elk = undefined;
      reject(new Error("Laying it out took over a minute. Try it with fewer details."));
    }, DEADLINE_MS);
  });
  return Promise.race([layOut(chart, worker), overdue]).finally(() => clearTimeout(timer));
}

/** The last layout stays until the next is ready. */
export function useLayout(chart: Chart, detailed: boolean): UseQueryResult<{ chart: Chart; layout: Layout }> {
  return useQuery({
    queryKey: ["layout", chart, detailed],
    queryFn: async () => ({ chart, layout: await inWorker(detailed ? chart : brief(chart)) }),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
    gcTime: 60_000,
  });
}
