import type { TimelineConsent } from "../../api/timeline.ts";
import type { JournalEntry } from "../../core/entry.ts";
import { withoutHandles } from "./without-handles.ts";

const iso = (at: number): string => new Date(at).toISOString();

export function consentsIn(journal: readonly JournalEntry[]): TimelineConsent[] {
  const consents: TimelineConsent[] = [];
  // A text that is agreed to again has the same digest, and only its latest answer counts.
  const latest = new Map<string, TimelineConsent>();
  const invocations = new Set<string>();
  for (const { seq, commands } of journal) {
    // A step lists the effects that it starts before the consent that allowed them.
    for (const command of commands) {
      if (command.kind !== "grant_consent") continue;
      const { action, text, effects, digest, evidence } = command;
      const words = evidence.via === "keypad" ? evidence.key : evidence.transcript;
      const consent: TimelineConsent = {
        seq,
        action,
        text,
        values: withoutHandles(command.values),
        effects,
        digest,
        playedFrom: iso(command.playedFrom),
        playedTo: iso(command.playedTo),
        answer: { via: evidence.via, words, beganAt: iso(evidence.beganAt) },
        spentAt: [],
        voidedAt: null,
      };
      consents.push(consent);
      latest.set(digest, consent);
    }
    for (const command of commands) {
      const voided = command.kind === "void_consent" && latest.get(command.digest);
      if (voided) voided.voidedAt ??= seq;
      if (command.kind !== "start_effect") continue;
      // Retries and a saga's later steps carry the digests on, and spend nothing more.
      const invocation = command.saga?.key ?? command.key;
      if (invocations.has(invocation)) continue;
      invocations.add(invocation);
      for (const digest of command.consent ?? []) {
        const { spentAt } = latest.get(digest) ?? {};
        if (spentAt?.at(-1) !== seq) spentAt?.push(seq);
      }
    }
  }
  return consents;
}
