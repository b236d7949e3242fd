import type { Prices } from "../../call/cost/usage.ts";

const FULL = { textIn: 4, textCached: 0.4, textOut: 24, audioIn: 32, audioCached: 0.4, audioOut: 64 };
const MINI = { textIn: 0.6, textCached: 0.06, textOut: 2.4, audioIn: 10, audioCached: 0.3, audioOut: 20 };

/** docs/recording-and-cost.md gives their source and date. */
export const LIST_PRICES: Prices = new Map(
  Object.entries({
    "gpt-realtime-2.1": FULL,
    "gpt-realtime-2.1-mini": MINI,
    "gpt-realtime-2": FULL,
    "gpt-realtime-1.5": { ...FULL, textOut: 16 },
    "gpt-transcribe": { minutes: 0.0045 },
    "gpt-live-transcribe": { minutes: 0.017 },
    "gpt-realtime-whisper": { minutes: 0.017 },
  }),
);
