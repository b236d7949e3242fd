import captureUrl from "./capture-worklet.ts?worker&url";
import type { CapturedFrame } from "./framer.ts";

const INSECURE = "Browsers allow the microphone only on https or localhost. Open the page there to speak.";
const UNPLUGGED = "The microphone was disconnected. Plug it in and call again to speak.";
const BUSY = "The microphone would not start. Close other programs that use it and call again to speak.";
const PROBLEMS: Record<string, string> = {
  NotAllowedError: "The microphone is blocked. Allow it from the address bar and call again to speak.",
  NotFoundError: "No microphone was found. Plug one in and call again to speak.",
};

export type MicrophoneStatus = { is: "asked_for" } | { is: "on" } | { is: "off"; problem?: string };

export interface MicrophoneListener {
  frame(mulaw: Uint8Array, level: number): void;
  status(status: MicrophoneStatus): void;
}

/** The microphone of one call. */
export class Microphone {
  readonly #listener: MicrophoneListener;
  #tracks: MediaStreamTrack[] = [];
  /** Held because some browsers collect a source that nothing refers to, and it falls silent. */
  #source: MediaStreamAudioSourceNode | undefined;
  #stopWaiting: () => void = () => {};
  #closed = false;

  constructor(listener: MicrophoneListener) {
    this.#listener = listener;
  }

  /** Resolves once it is on or off. Closing it ends the wait for a prompt that nobody answers. */
  open(context: AudioContext): Promise<void> {
    return new Promise((resolve) => {
      this.#stopWaiting = resolve;
      this.#capture(context).then(resolve, (error: Error) => this.close(PROBLEMS[error.name] ?? BUSY));
    });
  }

  /** A disabled track gives silence, so a turn that was under way still ends. */
  mute(muted: boolean): void {
    for (const track of this.#tracks) track.enabled = !muted;
  }

  close(problem?: string): void {
    for (const track of this.#tracks.splice(0)) track.stop();
    this.#source?.disconnect();
    if (!this.#closed) this.#listener.status({ is: "off", problem });
    this.#closed = true;
    this.#stopWaiting();
  }

  async #capture(context: AudioContext): Promise<void> {
    if (!isSecureContext) return this.close(INSECURE);
    this.#listener.status({ is: "asked_for" });
    const stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true } });
    this.#tracks = stream.getTracks();
    if (!this.#closed) await context.audioWorklet.addModule(captureUrl);
    if (this.#closed) return this.close();

    for (const track of this.#tracks) track.onended = () => this.close(UNPLUGGED);
    const capture = new AudioWorkletNode(context, "capture", {
      channelCount: 1,
      channelCountMode: "explicit",
    });
    capture.port.onmessage = ({ data }: MessageEvent<CapturedFrame>) =>
      this.#listener.frame(data.mulaw, data.level);
    this.#source = context.createMediaStreamSource(stream);
    // Its output is silent, but a browser need only run the nodes that lead to the destination.
    this.#source.connect(capture).connect(context.destination);
    this.#listener.status({ is: "on" });
  }
}
