import type { Page } from "playwright-core";
import { decodeMulaw, PHONE_RATE } from "../../src/audio/g711.ts";
import { resample } from "../../src/audio/resample.ts";
import { encodeWav } from "../../src/audio/wav.ts";

const DEVICE_RATE = 48_000;

declare global {
  interface Window {
    fed: { context: AudioContext; into: MediaStreamAudioDestinationNode };
  }
}

export function wavAtDeviceRate(mulaw: Uint8Array): Uint8Array {
  return encodeWav(resample(decodeMulaw(mulaw), PHONE_RATE, DEVICE_RATE), DEVICE_RATE);
}

/**
 * Chromium plays a fake microphone's file on a fixed timeline, which a busy machine cannot keep to for a
 * whole call. This microphone is silent until `speakInto`.
 */
export async function plugInFedMicrophone(page: Page): Promise<void> {
  await page.addInitScript(() => {
    navigator.mediaDevices.getUserMedia = async () => {
      const context = new AudioContext();
      window.fed = { context, into: context.createMediaStreamDestination() };
      return window.fed.into.stream;
    };
  });
}

/** Resolves when the sound is over. */
export async function speakInto(page: Page, mulaw: Uint8Array): Promise<void> {
  await page.evaluate(
    async (wav) => {
      const { context, into } = window.fed;
      const bytes = Uint8Array.from(atob(wav), (byte) => byte.charCodeAt(0));
      const source = new AudioBufferSourceNode(context, {
        buffer: await context.decodeAudioData(bytes.buffer),
      });
      source.connect(into);
      source.start();
      await new Promise((resolve) => source.addEventListener("ended", resolve));
    },
    Buffer.from(wavAtDeviceRate(mulaw)).toString("base64"),
  );
}

export function microphoneTrack(page: Page): Promise<{ enabled?: boolean; readyState?: string }> {
  return page.evaluate(() => {
    const [track] = window.fed.into.stream.getTracks();
    return { enabled: track?.enabled, readyState: track?.readyState };
  });
}
