import { KEY_PAUSE_MS } from "../../src/call/key-buffer.ts";

const LIMIT_MS = 3_000;
/** Voice detection ends a turn this long after its last word, or sooner. */
const DETECTION_MS = 2_500;
/** How far the server's idea of playback may be from the caller's. */
const MARK_MS = 200;

const overlaps = (spans, from, to) => spans.some(({ start, end }) => start <= to && end > from);

/** The limit runs from `at`. Any sound since `from` pays it. */
const debt = (what, at, from = at) => ({ what, at, from });

function failures({ models, phone: { earpiece, inputs } }) {
  const justAsked = (at) => {
    const { text, end, cut } = earpiece.played.findLast(({ start }) => start <= at) ?? {};
    return /(right|accept)\?$/.test(text) && !cut && !overlaps(inputs, end, at);
  };
  let renewing = false;
  return models.flatMap(({ failuresAt, closedAt, shortLived, requestsAt, turns, opened }) => {
    // Nothing is lost when a session is renewed in a quiet moment, even if the first try does not open.
    // Nor when a reconnection is refused after the question has been put again.
    const unused = requestsAt.length + turns.length === 0;
    if (unused && (renewing || (!opened && justAsked(closedAt)))) return [];
    renewing = shortLived && !failuresAt.includes(closedAt);
    // The client closes a session that has hung.
    const all = renewing ? failuresAt : [...new Set([...failuresAt, closedAt])];
    return all.map((at) => debt("a model's failure", at));
  });
}

/** The turns that the models reported. One that is still open long after the caller fell silent is over too. */
function spokenTurns({ phone: { inputs }, models }) {
  return models
    .flatMap(({ turns }) => turns)
    .map((turn) => {
      const speech = inputs.filter(
        (it) => !it.key && it.start <= turn.end && it.end > turn.start - DETECTION_MS,
      );
      const spokeUntil = speech.at(-1)?.end ?? turn.start;
      const end = Math.min(turn.end, Math.max(turn.start, spokeUntil) + DETECTION_MS);
      return { ...turn, end, speech, spokeUntil };
    });
}

function turnDebt({ end, words, speech, spokeUntil }, played) {
  // A murmur over the agent's words asks for nothing.
  const overAgent = speech.some(
    (it) =>
      overlaps(played, it.start - MARK_MS, it.start + MARK_MS) || overlaps(played, it.end - MARK_MS, it.end),
  );
  const murmur = overAgent && words?.replaceAll("Uh-huh.", "").trim() === "";
  return murmur ? [] : debt("a turn", end, Math.min(end, spokeUntil));
}

/** `#` ends an entry at once, and otherwise a pause does. A `#` with nothing before it is no entry. */
function keyEntries(keys) {
  return keys.flatMap(({ key, arrived }, index) => {
    const [before, next] = [keys[index - 1], keys[index + 1]];
    if (key !== "#") {
      const goesOn = next && next.arrived - arrived < KEY_PAUSE_MS;
      return goesOn ? [] : debt("a key entry", arrived + KEY_PAUSE_MS, arrived);
    }
    const endsEntry = before && before.key !== "#" && arrived - before.arrived < KEY_PAUSE_MS;
    return endsEntry ? debt("a key entry", arrived, before.arrived) : [];
  });
}

/** With no database and no frames, a node cannot tell that the call is still its own, so it waits to hang up. */
function endOf({ phone, world, scenario }) {
  const blind = scenario.sendsSilence !== "always" && scenario.faults.some(({ what }) => what === "outage");
  const ended = world.timeline.find(({ who, text }) => who === "call" && text.startsWith("ended"));
  return Math.min(phone.endedAt ?? world.now, (blind && ended?.at) || Infinity);
}

export function deadAir(record) {
  const { phone, flow } = record;
  const keys = phone.inputs.filter(({ arrived }) => arrived !== undefined);
  const turns = spokenTurns(record);
  const filled = [
    ...phone.earpiece.played,
    ...phone.breaks,
    ...phone.refusals,
    ...phone.inputs.filter(({ key }) => !key),
    { start: endOf(record), end: Infinity },
  ];
  // The caller still has the floor until voice detection, a # or a pause says otherwise.
  const callersFloor = [
    ...turns,
    ...keys.map(({ key, arrived }, index) => ({
      start: arrived,
      end: key === "#" ? arrived : Math.min(arrived + KEY_PAUSE_MS, keys[index + 1]?.arrived ?? Infinity),
    })),
  ];
  const problems = [
    debt("the start of the call", 0),
    ...phone.breaks.map(({ end }) => debt("the line's return", end)),
    ...failures(record),
    ...turns.flatMap((turn) => turnDebt(turn, phone.earpiece.played)),
    ...keyEntries(keys),
  ]
    .filter(({ at }) => at < Infinity && !overlaps(callersFloor, at, at + LIMIT_MS))
    .filter(({ at, from }) => !overlaps(filled, from, at + LIMIT_MS))
    .map(({ what, at }) => `Nothing was heard within 3 s of ${what} at ${at}.`);

  let quietAt = 0;
  for (const { start, end } of [...filled, ...callersFloor].sort((a, b) => a.start - b.start)) {
    if (start - quietAt > flow.limits.silenceMs + LIMIT_MS) {
      problems.push(`The line was silent from ${quietAt} to ${start}.`);
    }
    quietAt = Math.max(quietAt, end);
  }
  return problems;
}
