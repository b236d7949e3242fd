import { PHONE_RATE } from "../../../audio/g711.ts";
import { END, likeliest, searchDigits } from "./digit-search.ts";
import type { Moonshine } from "./moonshine.ts";
import type { Expected, Recognition } from "./recognition.ts";
import { transcribe } from "./transcribe.ts";
import { forModel, tighten } from "./utterance.ts";

export async function recognise(
  model: Moonshine,
  mulaw: Uint8Array,
  expected: Expected,
): Promise<Recognition> {
  const samples = tighten(mulaw);
  if (samples.length === 0) return { text: "", sure: false };
  const start = await model.listen(forModel(samples));
  const free = await transcribe(start, samples.length / PHONE_RATE);
  if (expected.digitCounts.length > 0) {
    const slots = await searchDigits(start, 20);
    if (slots.every((slot) => Math.max(...slot) > 0.02)) {
      return {
        text: slots
          .map(likeliest)
          .filter((digit) => digit !== END)
          .join(" "),
        sure: true,
      };
    }
  }
  return { text: free.text, sure: !free.cutOff };
}
