import type { WebSocket } from "ws";
import { z } from "zod";
import type { StreamRecord } from "./facts.ts";

const NO_STATUS = 1005;
const ABNORMAL_CLOSURE = 1006;

const frame = z.object({
  event: z.string(),
  start: z.object({ callSid: z.string().optional(), call_control_id: z.string().optional() }).optional(),
});

function read(text: string): z.infer<typeof frame> | undefined {
  try {
    return frame.parse(JSON.parse(text));
  } catch {
    // Whoever receives it is the judge of that.
    return undefined;
  }
}

/** Passes a stream's frames on unchanged, and notes whose it is and when the agent first sounded on it. */
export function relay(carrier: WebSocket, node: WebSocket, record: StreamRecord): void {
  for (const [from, to] of [
    [carrier, node],
    [node, carrier],
  ] as const) {
    from.on("error", () => {});
    from.on("message", (data, binary) => to.send(data, { binary }));
    from.on("close", (code, reason) => {
      record.closedAt ??= Date.now();
      if (code === ABNORMAL_CLOSURE) to.terminate();
      else if (code === NO_STATUS) to.close();
      else to.close(code, reason);
    });
  }
  carrier.on("message", (data) => {
    if (record.callId) return;
    const start = read(String(data))?.start;
    record.callId = start?.callSid ?? start?.call_control_id;
  });
  node.on("message", (data) => {
    if (!record.firstAudioAt && read(String(data))?.event === "media") record.firstAudioAt = Date.now();
  });
  node.resume();
}
