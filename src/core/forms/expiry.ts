import { enqueueActions } from "xstate";
import type { Snapshot } from "../snapshot.ts";
import { EXPIRED } from "./actions.ts";
import { expired, holdsBatch } from "./draft.ts";
import { type Memory, memoryOf, remember, revise } from "./memory.ts";

function isHeld({ agenda, notes }: Memory, serial: number): boolean {
  const drafts = [...agenda, ...Object.values(notes).map((it) => ({ notes: it }))];
  return drafts.some((draft) => holdsBatch(draft, serial));
}

/** The machine action that times the latest batch of offers, and stops the timers of those that nobody holds. */
export function startTimer(expiresMs: number): unknown {
  return enqueueActions(({ context, enqueue }) => {
    const memory = memoryOf(context);
    const { serial, timers = [] } = memory;
    const kept = timers.filter((it) => isHeld(memory, it));
    for (const old of timers) if (!kept.includes(old)) enqueue.cancel(`${EXPIRED}.${old}`);
    const event = { type: EXPIRED, serial };
    enqueue.raise(event, { delay: expiresMs, id: `${EXPIRED}.${serial}` });
    enqueue.assign(remember(context, { timers: [...kept, serial] }));
  });
}

/** The machine action for when such a timer has run out. */
export const expire: unknown = revise<{ serial: number }>((memory, { serial }) => ({
  ...memory,
  agenda: memory.agenda.map((item) => expired(item, serial)),
  notes: Object.fromEntries(
    Object.entries(memory.notes).map(([name, notes]) => [name, expired({ notes }, serial).notes]),
  ),
}));

/** A timer comes late after a crash, and an offer has run out all the same. */
export function holdsLapsedOffer({ timers, context }: Snapshot, now: number): boolean {
  return Object.values(timers).some(
    ({ event, dueAt }) =>
      event.type === EXPIRED && dueAt <= now && isHeld(memoryOf(context), Number(event.serial)),
  );
}
