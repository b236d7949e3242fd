const refused = ({ stored }, reason) => stored.journal.some(({ verdict }) => verdict.reason === reason);
const grants = ({ stored }) =>
  stored.journal.flatMap(({ commands }) => commands.filter(({ kind }) => kind === "grant_consent"));
const early = ({ models }) => models.flatMap(({ earlyReplies = [] }) => earlyReplies);

/** What a run may reach, and the least share of runs that must, so that no check passes for want of a case. */
export const FLOORS = {
  "a read-back": [0.6, ({ phone }) => phone.earpiece.played.some(({ text }) => text === "Is that right?")],
  "money sent": [0.2, ({ transfers }) => transfers.length > 0],
  "consent by voice": [0.2, (run) => grants(run).some(({ evidence }) => evidence.via === "speech")],
  "consent by key": [0.2, (run) => grants(run).some(({ evidence }) => evidence.via === "keypad")],
  "a refused consent": [0.1, (run) => refused(run, "needs_consent")],
  "a tool call": [0.5, ({ models }) => models.some(({ toolCalls }) => toolCalls.size > 0)],
  "a model failure": [0.2, ({ models }) => models.some(({ failuresAt }) => failuresAt.length > 0)],
  "an unasked response": [
    0.05,
    ({ world }) => world.timeline.some(({ text }) => text.includes("unasked reply")),
  ],
  "an early reply that is kept": [0.3, (run) => early(run).some(({ kept }) => kept)],
  "an early reply that lacks something": [0.03, (run) => early(run).some(({ lacked }) => lacked)],
  "the fallback model": [0.1, ({ models }) => models.some(({ name }) => name === "fallback")],
  "the fallback speaker": [0.05, ({ logged }) => logged.some((line) => line.includes("The speaker failed"))],
  "a barge-in": [0.3, ({ phone }) => phone.earpiece.cutOffs > 0],
  "a stream's return": [0.03, ({ phone }) => phone.lines.length > 1],
  "a transfer to a person": [0.03, ({ phone }) => phone.breaks.some(({ outcome }) => outcome)],
  "an end for silence": [0.03, ({ events }) => events.some(({ cause }) => cause === "silence")],
};
