export interface Recording {
  /** The time of the first sample. The sound keeps to the clock from there. */
  startedAt: string;
  durationMs: number;
  /** The stretches in which the caller, or both sides, were silenced for a secret, in ms from the start. */
  silenced: { from: number; to: number }[];
}

export interface RecordingAnswer {
  recording: Recording | null;
}
