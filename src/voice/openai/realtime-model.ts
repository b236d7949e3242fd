import { type ClientOptions, WebSocket } from "ws";
import {
  type Briefing,
  VoiceError,
  type VoiceListener,
  type VoiceModel,
  type VoiceSession,
} from "../../call/voice-model.ts";
import { messageOf } from "../../core/errors.ts";
import type { Clock } from "../../host/clock.ts";
import { DeadlineError, withDeadline } from "../../host/deadline.ts";
import type { Log } from "../../host/log.ts";
import { RealtimeSession } from "./realtime-session.ts";
import type { OpenAiSettings } from "./session-config.ts";
import { CONFIRM_LIMIT_MS } from "./session-updates.ts";
import { type Opening, SpareSockets } from "./spare-sockets.ts";

const MAX_EVENT_BYTES = 16 * 1024 * 1024;

type Connect = (url: URL, options: ClientOptions) => WebSocket;

/** OpenAI Realtime over its GA WebSocket protocol. Audio is μ-law both ways, and is never transcoded. */
export function realtimeModel(
  settings: OpenAiSettings,
  clock: Clock,
  log: Log,
  connect: Connect = (url, options) => new WebSocket(url, options),
): VoiceModel {
  const url = new URL(settings.realtimeUrl);
  const used = { ...settings, realtimeModel: url.searchParams.get("model") ?? settings.realtimeModel };
  if (!url.searchParams.has("model")) url.searchParams.set("model", settings.realtimeModel);
  const headers = { authorization: `Bearer ${settings.apiKey}` };
  const options = { headers, maxPayload: MAX_EVENT_BYTES, perMessageDeflate: false };
  const spares = new SpareSockets(() => connect(url, options), clock);

  async function start(
    { opened, ...link }: Opening,
    briefing: Briefing,
    listener: VoiceListener,
  ): Promise<VoiceSession> {
    const session = new RealtimeSession(link, used, listener, clock, log);
    try {
      await withDeadline(clock, CONFIRM_LIMIT_MS, "Connecting to OpenAI", opened);
      if (link.socket.isPaused) link.socket.resume();
      await session.brief(briefing);
      return session;
    } catch (error) {
      session.close();
      throw openingFailure(error);
    }
  }

  return {
    name: "openai",
    expectCall: (callId) => spares.add(callId),
    close: () => spares.close(),
    async open(briefing, listener) {
      const spare = spares.take();
      const waited = spare?.socket.isPaused;
      return start(spare ?? spares.open(), briefing, listener).catch((error: VoiceError) => {
        // What befell a connection before this call had it is no failure of the call's.
        if (waited && error.remedy === "reconnect") return start(spares.open(), briefing, listener);
        throw error;
      });
    },
  };
}

/** Only a quick failure on the service's side is worth another try while a caller waits. */
function openingFailure(error: unknown): VoiceError {
  const why = messageOf(error).replace(/\.$/, "");
  const badKey = /response: 40[13]\b|invalid_api_key/.test(why);
  const hopeless = error instanceof DeadlineError || /response: 4\d\d\b/.test(why);
  return new VoiceError(
    `OpenAI Realtime did not open: ${why}.${badKey ? " Check OPENAI_API_KEY." : ""}`,
    error instanceof VoiceError ? error.remedy : hopeless ? "give_up" : "reconnect",
  );
}
