import * as fc from "fast-check";

const weighted = (...choices) =>
  fc.oneof(
    ...choices.map(([weight, it]) => ({
      weight,
      arbitrary: it instanceof fc.Arbitrary ? it : fc.constant(it),
    })),
  );
const record = (fields) => fc.record(fields, { noNullPrototype: true });
const upTo = (max, min = 0) => fc.integer({ min, max });
const list = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength, size: "max" });

const speechMs = weighted([8, upTo(900, 200)], [2, upTo(4_000, 40)], [1, upTo(12_000, 4_000)]);
const words = fc.constantFrom(
  ...["Yes.", "Yes, but make it less.", "No.", "Uh-huh.", "", "What is my balance?", "Nice weather."],
  ...["Yes.", "Repeat that.", "A person, please.", "Start over.", "No, make it 15."],
);

/** An `answer` is what a willing caller would say or key in the state that the call is in by then. */
const event = weighted(
  [14, record({ kind: fc.constant("answer"), by: fc.constant("keys") })],
  [18, record({ kind: fc.constant("answer"), by: fc.constant("speech"), forMs: speechMs })],
  [12, record({ kind: fc.constant("say"), words, forMs: speechMs })],
  [
    4,
    record({
      kind: fc.constant("press"),
      keys: fc.constantFrom("1", "1", "2", "*", "0", "#", "7", "11", "25#"),
    }),
  ],
  [
    3,
    record({
      kind: fc.constant("model"),
      does: fc.constantFrom("drop", "expire", "start_unasked", "start_unasked"),
    }),
  ],
  [1, record({ kind: fc.constant("drop_stream"), forMs: weighted([5, upTo(4_000)], [1, upTo(14_000)]) })],
  [1, record({ kind: fc.constant("wait"), forMs: upTo(30_000) })],
);

/** `ms` after the agent has finished, after the step before, or before the agent's sound runs out. */
const step = weighted(
  [6, record({ when: fc.constant("after_agent"), ms: upTo(1_500), event })],
  [3, record({ when: fc.constant("after_step"), ms: weighted([1, upTo(900)], [1, upTo(5_000)]), event })],
  [2, record({ when: fc.constant("before_quiet"), ms: upTo(1_200), event })],
);

/** The `nth` time that something is asked of `where`, it does `what`. */
const fault = (where, most, ...whats) =>
  record({ where: fc.constant(where), nth: upTo(most), what: fc.constantFrom(...whats) });

const faults = weighted(
  [
    8,
    fault(
      "reply",
      24,
      "confirm",
      "confirm",
      "confirm_twice",
      "repeat_call",
      "broken_arguments",
      "old_action",
      "own_order",
      "empty_order",
    ),
  ],
  [5, fault("reply", 24, "own_question", "ask_and_confirm", "claim", "nothing", "slow", "talk_first")],
  [
    4,
    fault("reply", 24, "fail", "rate_limit", "long_rate_limit", "no_quota", "hang", "drop", "call_and_fail"),
  ],
  [2, fault("request", 14, "collide")],
  [4, fault("transcript", 8, "trail", "trail_long", "fail", "never")],
  [2, fault("connect", 2, "slow", "hang", "refuse", "bad_key", "short_lived")],
  [1, fault("update", 12, "slow", "hang", "reject")],
  [2, fault("speaker", 12, "slow", "fail", "hang", "cut")],
  [2, fault("store", 30, "slow", "fail", "lose_ack", "outage")],
  [2, fault("effect", 4, "slow", "slow", "fail", "hang", "object")],
  [1, fault("lookup", 1, "slow", "fail", "hang")],
  [2, fault("mark", 70, "late", "never", "stop")],
  [1, fault("audio", 70, "refuse")],
);

export const scenarios = fc.noBias(
  record({
    /** Seeds every latency. With 0, each is at its least. */
    jitter: weighted([1, 0], [9, upTo(1_000_000, 1)]),
    /** Willing answers before the first step. Four reach the first read-back. */
    headStart: weighted([1, 0], [1, upTo(5)], [4, 4]),
    steps: list(step, 14),
    faults: list(faults, 10),
    transfer: record({
      outcome: fc.constantFrom("busy", "no_answer", "failed", "answered", "caller_gone"),
      ms: upTo(30_000),
    }),
    /** A line may send no frames while the caller is silent. */
    sendsSilence: weighted([12, "around_speech"], [1, "always"], [2, "never"]),
    callMs: weighted([15, 1_800_000], [1, upTo(60_000, 5_000)]),
    ending: record({
      by: weighted([6, "hang_up"], [1, "silence"], [1, "shutdown"]),
      ms: weighted([1, upTo(1_000)], [2, upTo(9_000)]),
    }),
  }),
);

/** A call in which nothing happens. An example says how it differs. */
export const PLAIN = {
  jitter: 0,
  headStart: 0,
  steps: [],
  faults: [],
  transfer: { outcome: "busy", ms: 0 },
  sendsSilence: "around_speech",
  callMs: 1_800_000,
  ending: { by: "hang_up", ms: 5_000 },
};
