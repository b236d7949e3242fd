import type { Queryable } from "../core/definition.ts";
import { messageOf } from "../core/errors.ts";
import { Queue } from "../host/queue.ts";
import { whilePatient } from "../store/patience.ts";
import { addSound, type SoundChunk, type Stretch } from "../store/sound-store.ts";
import { microsBesides } from "../store/usage-store.ts";
import type { Run } from "./run.ts";

export type { SoundChunk, Stretch };

/** A minute of a call, and about a megabyte. */
const MAX_SOUND_CHUNKS = 12;

/** A call's writes beside its journal. No step waits for them, and one that fails or finds no room is dropped. */
class Backlog {
  readonly #run: Run;
  readonly #name: string;
  readonly #queue: Queue;
  #failing = false;

  constructor(run: Run, name: string, limit: number) {
    this.#run = run;
    this.#name = name;
    this.#queue = new Queue(name, limit);
  }

  /** `write` must be safe to repeat. Never rejects. */
  add(write: (db: Queryable) => Promise<void>): Promise<void> {
    const { db, clock, log, track } = this.#run.services;
    const done = this.#queue
      .run(() => whilePatient(clock, () => write(db)))
      .then(
        () => {
          this.#failing = false;
        },
        (error: unknown) => {
          const fields = { runId: this.#run.id, error: messageOf(error) };
          if (!this.#failing) log.warn(fields, `${this.#name} could not be stored, and will have a gap.`);
          this.#failing = true;
        },
      );
    track(done);
    return done;
  }
}

export function soundWriter(run: Run): (chunk: SoundChunk) => Promise<void> {
  const backlog = new Backlog(run, "The call's recording", MAX_SOUND_CHUNKS);
  return (chunk) => {
    const { id, epoch = 0 } = run;
    return backlog.add((db) => addSound(db, id, epoch, chunk));
  };
}

/** In millionths of a dollar: all that is booked to the run, but for the voice model's work from step `seq` on. */
export function spentElsewhere({ id, services: { db, clock } }: Run, seq: number): Promise<number> {
  return whilePatient(clock, () => microsBesides(db, id, seq));
}
