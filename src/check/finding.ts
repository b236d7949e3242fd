export type FindingKind =
  | "broken_invariant"
  | "reused_consent"
  | "dropped_result"
  | "no_failure_path"
  | "bad_handoff"
  | "flow_error"
  | "unreachable_state"
  | "dead_end"
  | "unpaced_loop"
  | "no_keypad_route"
  | "no_time_limit"
  | "action_never_accepted"
  | "missing_translation"
  | "undeclared_outcomes"
  /** Such as an unknown tool or template field. Nothing is searched until these are mended. */
  | "bad_definition"
  | "cut_short";

export interface Finding {
  kind: FindingKind;
  message: string;
  /** The shortest call that shows it, to read and as a test to save. */
  dialogue?: string[];
  test?: string;
}

/** Of two problems with one `key`, only the one with the shorter call is reported. */
export interface Problem extends Pick<Finding, "kind" | "message"> {
  key: string;
  /** What a test of it is called. */
  title?: string;
}
