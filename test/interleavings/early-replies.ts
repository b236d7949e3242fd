import { WebSocket } from "ws";

const TELLING = /^\{"type":"conversation\.item\./;
const CREATED = /^[^,]*,"type":"response\.created"/;

/**
 * Notes each response that voice detection starts. It is kept if the client does not cancel it. It lacks whatever
 * the client has sent by the time it hears of it, and the service had not applied when it began.
 */
export function watchEarlyReplies({ client, server, log }, session, world) {
  const told = { sent: 0, applied: 0, instructions: undefined };
  const find = (id) => log.earlyReplies.find((it) => it.id === id);
  let handlingAudio = false;

  client.on("sent", (text) => {
    if (TELLING.test(text)) told.sent += 1;
    if (text.startsWith('{"type":"session.update"'))
      told.instructions = JSON.parse(text).session.instructions ?? told.instructions;
    const cancelled = text.startsWith('{"type":"response.cancel"') && find(JSON.parse(text).response_id);
    if (cancelled) cancelled.kept = false;
  });
  server.prependListener("message", (text) => {
    handlingAudio = text.startsWith('{"type":"input_audio_buffer.append"');
    if (TELLING.test(text)) told.applied += 1;
  });
  server.on("sent", (text) => {
    if (!handlingAudio || !CREATED.test(text)) return;
    const { instructions } = session.config;
    log.earlyReplies.push({ id: JSON.parse(text).response.id, applied: told.applied, instructions });
  });
  client.prependListener("message", (text) => {
    const early = CREATED.test(text) && find(JSON.parse(text).response.id);
    if (!early) return;
    log.note("starts a reply by itself");
    early.at = world.now;
    early.kept = client.readyState === WebSocket.OPEN;
    if (early.applied < told.sent) early.lacked = "an item";
    if (early.instructions !== told.instructions) early.lacked = "the latest instructions";
  });
}
