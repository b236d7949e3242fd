import type { Series } from "./series.ts";

const COUNTS = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144];
const STAYS = [0.1, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 1_800, 7_200, 86_400];
const TURNS = [0.1, 0.2, 0.3, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 5, 10];
const WORK = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120];
const QUICK = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5];
const USAGE: ["flow", "state", "model"] = ["flow", "state", "model"];

export type Instruments = ReturnType<typeof instrumentsIn>;

/** The names and labels are public: users' dashboards and alerts are written against them. */
export function instrumentsIn(series: Series) {
  const counter = series.counter.bind(series);
  const histogram = series.histogram.bind(series);
  return {
    runsStarted: counter("runs_started_total", "Runs that began.", ["flow"]),
    runsEnded: counter("runs_ended_total", "Runs that are done or abandoned.", ["flow", "status"]),
    runsParked: counter("runs_parked_total", "Times that a run was parked.", ["flow"]),
    transitions: counter("transitions_total", "Steps that entered a state.", ["flow", "state", "event"]),
    transitionCount: histogram(
      "transition_count_per_run",
      "Transitions of each ended run.",
      ["flow"],
      COUNTS,
    ),
    timeInState: histogram("time_in_state_seconds", "Stays in an innermost state.", ["flow", "state"], STAYS),
    failures: counter(
      "transition_failures_total",
      "Requests that were refused, effects that failed, and steps on which the flow threw.",
      ["flow", "state", "event", "reason"],
    ),
    refusals: counter("refusals_total", "Requests that the machine refused.", ["flow", "source", "reason"]),
    effects: histogram("effect_seconds", "Attempts at an effect.", ["flow", "effect", "outcome"], WORK),
    commits: histogram("commit_seconds", "Writes of a step to the database.", [], QUICK),

    callsStarted: counter("calls_started_total", "Calls that got a run.", ["flow", "carrier", "direction"]),
    callsEnded: counter("calls_ended_total", "Calls whose end was journalled.", ["flow", "cause"]),
    callsTakenOver: counter("calls_taken_over_total", "Calls that came from another process.", ["flow"]),
    turnedAway: counter("calls_turned_away_total", "Callers past MAX_CALLS.", ["carrier", "outcome"]),
    turnDelay: histogram(
      "turn_delay_seconds",
      "From the end of the caller's turn to the first sound of the answer.",
      ["flow", "carrier", "via"],
      TURNS,
    ),
    toolCalls: histogram("tool_call_seconds", "The voice model's tool calls.", ["flow", "outcome"], WORK),
    voiceFailures: counter("voice_failures_total", "Failures of a voice model.", ["voice"]),
    voiceFallbacks: counter("voice_fallbacks_total", "Calls that gave a voice model up.", ["voice"]),

    inputTokens: counter("input_tokens_total", "Tokens given to a model, cached ones included.", USAGE),
    cachedTokens: counter("cached_tokens_total", "Input tokens that hit the provider's cache.", USAGE),
    outputTokens: counter("output_tokens_total", "Tokens that a model wrote or spoke.", USAGE),
    cost: counter("cost_dollars_total", "What models cost in US dollars, by MODEL_PRICES.", USAGE),
    unpriced: counter("unpriced_usage_total", "Reports of usage that the cost leaves out.", ["model"]),

    eventLoopLag: histogram("event_loop_lag_seconds", "How late a timer fired.", [], QUICK),
  };
}
