const keys = (when, ms, pressed) => ({ when, ms, event: { kind: "press", keys: pressed } });
const say = (when, ms, words, forMs = 400) => ({ when, ms, event: { kind: "say", words, forMs } });
const answer = (when, ms, forMs) => ({ when, ms, event: { kind: "answer", by: "speech", forMs } });
const answerByKeys = (when, ms) => ({ when, ms, event: { kind: "answer", by: "keys" } });
const model = (when, ms, does) => ({ when, ms, event: { kind: "model", does } });
const fault = (where, nth, what) => ({ where, nth, what });
/** Lets the next read-back be queued, so that a step can be placed against its end. */
const UNTIL_QUEUED = { when: "after_step", ms: 600, event: { kind: "wait", forMs: 0 } };
const atQuestion = (...steps) => ({ headStart: 4, steps: [UNTIL_QUEUED, ...steps] });

/** A small case of each fault that the random calls have found. */
export const EXAMPLES = {
  "a yes whose first frame arrives together with the question's mark is no consent": {
    jitter: 1,
    headStart: 5,
    steps: [UNTIL_QUEUED, say("before_quiet", 25, "Yes.")],
  },
  "nor is one that the renewal of a session cuts in two": {
    headStart: 4,
    steps: [keys("after_agent", 10_000, "1"), UNTIL_QUEUED, say("before_quiet", 200, "Yes.", 600)],
    faults: [fault("connect", 0, "short_lived")],
  },
  "a hang-up while a read-back is being voiced leaves no timer": {
    headStart: 4,
    steps: [keys("after_agent", 0, "2"), keys("after_agent", 0, "1"), keys("after_agent", 0, "30#")],
    ending: { by: "hang_up", ms: 0 },
  },
  "a key entry that is slow to be stored gets a holding line": {
    jitter: 3_000,
    headStart: 1,
    faults: [fault("store", 1, "slow")],
  },
  "a key pressed during a slow effect is answered": {
    headStart: 2,
    steps: [keys("after_step", 3_000, "1#")],
    faults: [fault("effect", 0, "hang")],
  },
  "a run whose first write loses its acknowledgement is not left active": {
    faults: [fault("store", 0, "lose_ack")],
  },
  "a yes that runs across the whole question is answered": atQuestion(say("before_quiet", 850, "Yes.", 880)),
  "so is a yes beside a murmur": atQuestion(
    say("before_quiet", 400, "Uh-huh.", 100),
    say("after_step", 0, "Yes."),
  ),
  "so is a turn whose transcript never comes": {
    ...atQuestion(say("before_quiet", 300, "No.")),
    faults: [fault("transcript", 0, "never")],
  },
  "a transcript that comes late does not put the holding line off": {
    ...atQuestion(say("before_quiet", 300, "Nice weather.")),
    jitter: 7_000,
    faults: [fault("transcript", 0, "trail"), fault("reply", 4, "slow")],
  },
  "a hasty yes is answered although the turn before it was lost with the model": atQuestion(
    say("before_quiet", 2_000, "No.", 200),
    model("after_step", 100, "drop"),
    say("before_quiet", 300, "Yes."),
  ),
  "a model that fails while the question's mark is overdue is followed by the question": {
    ...atQuestion(model("before_quiet", 0, "drop")),
    faults: Array.from({ length: 20 }, (_, nth) => fault("mark", nth, "late")),
  },
  "a model that does not open after a holding line is followed by another": {
    faults: [fault("connect", 0, "hang"), fault("reply", 0, "own_question"), fault("speaker", 2, "hang")],
    ending: { by: "hang_up", ms: 9_000 },
  },
  "words that follow a key are a turn of their own": {
    headStart: 2,
    steps: [
      say("after_agent", 0, "Nice weather."),
      keys("after_step", 0, "1"),
      say("after_step", 300, "30 dollars.", 3_000),
    ],
  },
  "so are words after a failed transfer that began as the caller spoke": {
    jitter: 956_511,
    headStart: 4,
    steps: [
      say("after_agent", 1_387, "Yes.", 776),
      say("after_step", 3_092, "A person, please.", 827),
      say("after_agent", 609, "Yes.", 262),
      say("after_agent", 592, "Yes.", 335),
    ],
    transfer: { outcome: "no_answer", ms: 3_375 },
    ending: { by: "hang_up", ms: 8_666 },
  },
  "a stream that returns is owed a word at once, although a holding line was said earlier": {
    jitter: 701_164,
    steps: [
      answerByKeys("after_agent", 0),
      answer("after_agent", 0, 200),
      answer("before_quiet", 0, 4_000),
      answer("before_quiet", 21, 4_000),
      answer("after_step", 600, 200),
      say("before_quiet", 0, "Yes.", 200),
      { when: "before_quiet", ms: 0, event: { kind: "drop_stream", forMs: 0 } },
    ],
    faults: [fault("transcript", 4, "never"), fault("speaker", 6, "slow")],
    ending: { by: "hang_up", ms: 3_055 },
  },
  "a yes that begins while a key's tone is withheld is dated from the key": {
    jitter: 1,
    headStart: 4,
    steps: [
      keys("before_quiet", 101, "7"),
      answer("before_quiet", 21, 4000),
      say("after_agent", 0, "Yes.", 200),
      answer("after_agent", 0, 200),
    ],
    faults: [fault("reply", 0, "confirm_twice")],
    ending: { by: "hang_up", ms: 0 },
  },
  "a speaker that hangs after a holding line gets one of its own": {
    jitter: 379676,
    steps: [
      answerByKeys("after_agent", 0),
      answerByKeys("after_agent", 0),
      model("after_agent", 0, "start_unasked"),
      say("after_agent", 0, "", 501),
      answer("after_step", 2287, 274),
      answerByKeys("before_quiet", 60),
      answer("after_step", 1944, 334),
      answer("after_step", 721, 2181),
      answer("after_agent", 0, 40),
    ],
    faults: [
      fault("reply", 4, "fail"),
      fault("speaker", 5, "hang"),
      fault("connect", 1, "slow"),
      fault("update", 4, "hang"),
    ],
    callMs: 12639,
    ending: { by: "hang_up", ms: 0 },
  },
  "a wrong key at the very end of a question is answered": {
    jitter: 1,
    headStart: 4,
    steps: [keys("before_quiet", 1, "7"), answerByKeys("before_quiet", 0)],
    sendsSilence: "always",
    ending: { by: "hang_up", ms: 0 },
  },
  "a run whose first write is in doubt is ended once the database is back": {
    jitter: 1,
    headStart: 4,
    faults: [fault("store", 1, "outage"), fault("store", 0, "lose_ack")],
    sendsSilence: "never",
    ending: { by: "silence", ms: 0 },
  },
  "a silence counts from when the audio runs out, although no mark says so": {
    jitter: 1,
    headStart: 4,
    faults: [fault("reply", 2, "rate_limit"), fault("mark", 0, "stop")],
    ending: { by: "shutdown", ms: 0 },
  },
  "a late transcript does not stop the holding line that it made necessary": {
    jitter: 822493,
    headStart: 5,
    steps: [model("before_quiet", 297, "drop"), say("before_quiet", 287, "What is my balance?", 741)],
    faults: [fault("reply", 1, "confirm_twice"), fault("transcript", 0, "trail"), fault("reply", 0, "drop")],
    ending: { by: "silence", ms: 0 },
  },
  "missing marks do not lengthen a silence": {
    faults: [fault("mark", 0, "stop")],
    ending: { by: "silence", ms: 0 },
  },
  "nor does the renewal of a session": {
    faults: [fault("connect", 0, "short_lived")],
    ending: { by: "silence", ms: 0 },
  },
  "a murmur that a repeated question plays over leaves that question open": {
    jitter: 897_859,
    headStart: 5,
    steps: [
      { when: "after_agent", ms: 0, event: { kind: "wait", forMs: 0 } },
      answerByKeys("after_step", 0),
      answer("after_step", 0, 5_061),
      answer("after_agent", 0, 501),
      model("before_quiet", 1, "expire"),
      say("after_step", 273, "Uh-huh.", 801),
    ],
    sendsSilence: "around_speech",
    ending: { by: "hang_up", ms: 3_776 },
  },
  "a caller who is back from a transfer is not left in silence by a slow database": {
    jitter: 1,
    headStart: 4,
    steps: [
      { when: "before_quiet", ms: 0, event: { kind: "answer", by: "speech", forMs: 200 } },
      { when: "after_agent", ms: 0, event: { kind: "press", keys: "1" } },
      { when: "after_step", ms: 1376, event: { kind: "answer", by: "speech", forMs: 261 } },
      { when: "after_step", ms: 95, event: { kind: "say", words: "A person, please.", forMs: 200 } },
    ],
    faults: [{ where: "store", nth: 17, what: "slow" }],
    transfer: { outcome: "busy", ms: 0 },
    sendsSilence: "always",
    ending: { by: "silence", ms: 0 },
  },
};
