import { PlaybackQueue } from "./playback-queue.ts";
import type { PlaybackOrder, PlaybackReport } from "./playback-worklet.ts";
import playbackUrl from "./playback-worklet.ts?worker&url";

const FALLBACK_BLOCK = 2048;

export interface LoudspeakerListener {
  played(mark: string): void;
  overflowed(): void;
}

/** It lasts until its context is closed. */
export type Loudspeaker = Pick<PlaybackQueue, "play" | "mark" | "clear">;

export async function openLoudspeaker(
  context: AudioContext,
  listener: LoudspeakerListener,
): Promise<Loudspeaker> {
  // A page that is not a secure context has no AudioWorklet, and should still be heard.
  if (!context.audioWorklet) return onMainThread(context, listener);
  await context.audioWorklet.addModule(playbackUrl);
  const node = new AudioWorkletNode(context, "playback", {
    numberOfInputs: 0,
    outputChannelCount: [1],
    processorOptions: { latencyMs: latencyOf(context) },
  });
  node.port.onmessage = ({ data }: MessageEvent<PlaybackReport>) =>
    data.kind === "played" ? listener.played(data.name) : listener.overflowed();
  node.connect(context.destination);
  const order = (message: PlaybackOrder): void => node.port.postMessage(message);
  return {
    play: (mulaw) => order({ kind: "play", mulaw }),
    mark: (name) => order({ kind: "mark", name }),
    clear: () => order({ kind: "clear" }),
  };
}

function onMainThread(context: AudioContext, listener: LoudspeakerListener): Loudspeaker {
  const rate = context.sampleRate;
  // This node fills each block while the one before it plays.
  const latencyMs = latencyOf(context) + (2 * FALLBACK_BLOCK * 1000) / rate;
  const queue = new PlaybackQueue({ rate, latencyMs, ...listener });
  const node = context.createScriptProcessor(FALLBACK_BLOCK, 0, 1);
  node.onaudioprocess = ({ outputBuffer }) => queue.render(outputBuffer.getChannelData(0));
  node.connect(context.destination);
  return queue;
}

function latencyOf({ baseLatency, outputLatency }: AudioContext): number {
  return 1000 * (baseLatency + (outputLatency || 0));
}
