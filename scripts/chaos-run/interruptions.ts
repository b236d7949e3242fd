import type { FaultRecord, StreamRecord } from "./facts.ts";

/** The calls whose streams were on the struck node, with how long each took to sound again if it did. */
export function interruptions(
  { node, at }: Pick<FaultRecord, "node" | "at">,
  streams: StreamRecord[],
): { callId: string; ms: number | undefined }[] {
  return streams.flatMap(({ callId, openedAt, closedAt = at, ...stream }) => {
    if (!callId || stream.node !== node || openedAt > at || closedAt < at) return [];
    const next = streams.find((it) => it.callId === callId && it.openedAt > at && it.firstAudioAt);
    return [{ callId, ms: next?.firstAudioAt && next.firstAudioAt - at }];
  });
}
