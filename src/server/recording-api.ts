import { type Context, Hono } from "hono";
import { z } from "zod";
import type { Recording, RecordingAnswer } from "../api/recording.ts";
import { BYTES_PER_MS, decodeMulaw, PHONE_RATE } from "../audio/g711.ts";
import { Span } from "../audio/span.ts";
import { pcm16, wavHeader } from "../audio/wav.ts";
import type { Queryable } from "../core/definition.ts";
import { type Stretch, soundExtent, soundIn } from "../store/sound-store.ts";
import { type Authenticated, needs } from "./access.ts";
import { refuse } from "./run-requests.ts";

const WINDOW_MS = 10_000;
/** A WAV file's sizes have 32 bits, which is 37 hours of this. */
const MAX_MS = 36 * 3_600_000;
const NO_RUN = "There is no such run.";

function joined(stretches: readonly Stretch[]): Stretch[] {
  const all: Stretch[] = [];
  for (const { from, to } of stretches.toSorted((a, b) => a.from - b.from)) {
    const last = all.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else all.push({ from, to });
  }
  return all;
}

async function recordingIn(db: Queryable, c: Context): Promise<{ id: string; recording: Recording | null }> {
  const id = z.guid().safeParse(c.req.param("id")).data ?? refuse(404, NO_RUN);
  const extent = await soundExtent(db, id);
  if (extent === undefined) refuse(404, NO_RUN);
  const recording = extent && {
    startedAt: new Date(extent.from).toISOString(),
    durationMs: Math.min(extent.to - extent.from, MAX_MS),
    silenced: joined(extent.silenced).map(({ from, to }) => ({
      from: from - extent.from,
      to: to - extent.from,
    })),
  };
  return { id, recording };
}

async function* samples(
  db: Queryable,
  runId: string,
  { startedAt, durationMs }: Recording,
): AsyncGenerator<Uint8Array> {
  const start = Date.parse(startedAt);
  for (let from = start; from < start + durationMs; from += WINDOW_MS) {
    const to = Math.min(from + WINDOW_MS, start + durationMs);
    const [caller, agent] = [new Span(from, to), new Span(from, to)];
    for (const chunk of await soundIn(db, runId, { from, to })) {
      caller.lay(chunk.from, chunk.caller);
      agent.lay(chunk.from, chunk.agent);
    }
    yield pcm16([decodeMulaw(caller.audio), decodeMulaw(agent.audio)]);
  }
}

/** A call's recording, as far as it is stored when the request comes. */
export function recordingRoutes(db: Queryable): Hono<Authenticated> {
  return new Hono<Authenticated>()
    .get("/:id/recording", needs("view"), async (c) => {
      const { recording } = await recordingIn(db, c);
      return c.json<RecordingAnswer>({ recording });
    })
    .get("/:id/recording.wav", needs("view"), async (c) => {
      const { id, recording } = await recordingIn(db, c);
      if (!recording)
        return refuse(404, "This run has no recording. RECORD_CALLS turns it on for phone calls.");
      const { header, fileBytes } = wavHeader(recording.durationMs * BYTES_PER_MS, PHONE_RATE, 2);
      const body = samples(db, id, recording);
      async function* file(): AsyncGenerator<Uint8Array> {
        yield header;
        yield* body;
      }
      const headers = { "content-type": "audio/wav", "content-length": String(fileBytes) };
      return c.body(ReadableStream.from(file()), 200, headers);
    });
}
