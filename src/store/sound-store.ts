import type { Queryable } from "../core/definition.ts";

/** In ms since the Unix epoch. */
export interface Stretch {
  from: number;
  to: number;
}

/** A piece of a call's recording, as one node heard it. Both sides are 8 kHz μ-law, and fill the stretch. */
export interface SoundChunk extends Stretch {
  caller: Uint8Array;
  agent: Uint8Array;
  silenced: Stretch[];
}

const iso = (ms: number): string => new Date(ms).toISOString();
const inMs = (time: string): string => `round(extract(epoch from ${time}) * 1000)::bigint`;

/** `epoch`: that of the stream which the node has. Safe to repeat. */
export async function addSound(
  db: Queryable,
  runId: string,
  epoch: number,
  chunk: SoundChunk,
): Promise<void> {
  const { from, to, caller, agent, silenced } = chunk;
  await db.query(
    `insert into ringfence_sound (run_id, epoch, starts_at, ends_at, caller, agent, silenced)
     values ($1, $2, $3, $4, $5, $6, $7::text::json) on conflict do nothing`,
    [runId, epoch, iso(from), iso(to), caller, agent, JSON.stringify(silenced)],
  );
}

/** The whole of what is stored so far: null for a run with no recording, and nothing for no run. */
export async function soundExtent(
  db: Queryable,
  runId: string,
): Promise<(Stretch & { silenced: Stretch[] }) | null | undefined> {
  const [row] = await db.query<{ from: number | null; to: number; silenced: Stretch[][] }>(
    `select ${inMs("min(starts_at)")} as "from", ${inMs("max(ends_at)")} as "to", json_agg(silenced) as silenced
     from ringfence_runs as run left join ringfence_sound on run_id = run.id where run.id = $1 group by run.id`,
    [runId],
  );
  if (!row) return undefined;
  return row.from === null ? null : { from: row.from, to: row.to, silenced: row.silenced.flat() };
}

/** The chunks that reach into a stretch. Where two overlap, the later one is from the node that had the call. */
export function soundIn(
  db: Queryable,
  runId: string,
  { from, to }: Stretch,
): Promise<Pick<SoundChunk, "from" | "caller" | "agent">[]> {
  return db.query(
    `select ${inMs("starts_at")} as "from", caller, agent from ringfence_sound
     where run_id = $1 and ends_at > $2 and starts_at < $3 order by epoch, starts_at`,
    [runId, iso(from), iso(to)],
  );
}
