const APPEND = /^\{"type":"input_audio_buffer\.append","audio":"(.{4})/;
// The emulator writes an event's id and then its type, so most events need no parsing.
const OF_INTEREST = /^[^,]*,"type":"(error|response\.(created|done)|input_audio_buffer\.)/;

/**
 * Fills a model's log from a socket pair, and tells the emulator the words in the audio that it is sent.
 * It must listen before the emulator does. Gives the id of the caller's latest turn.
 */
export function tap({ client, server, log, ear }, willHear) {
  const turn = { itemId: undefined };
  const turnWords = new Map();
  /** Requests by event id, and then the responses that the service made of them. */
  const own = new Set();
  let handling = "";

  client.on("sent", (text) => {
    if (APPEND.test(text)) return;
    log.sent.push(text);
    const { type, item, event_id } = JSON.parse(text);
    if (item?.type === "function_call_output") log.answered(item.call_id);
    if (type === "response.cancel") log.note("is told to cancel");
    if (type !== "response.create") return;
    own.add(event_id);
    log.requested();
  });
  server.on("message", (text) => {
    const audio = APPEND.exec(text)?.[1];
    if (audio) ear.hear(audio);
    else handling = JSON.parse(text).event_id;
  });
  server.on("sent", (text) => {
    if (!OF_INTEREST.test(text)) return;
    const { type, item_id, response } = JSON.parse(text);
    if (type === "response.created" && own.delete(handling)) own.add(response.id);
    if (type !== "input_audio_buffer.speech_stopped") return;
    turn.itemId = item_id;
    turnWords.set(item_id, ear.take());
    willHear(turnWords.get(item_id));
  });
  client.prependListener("message", (text) => {
    log.opened ||= text.includes('"type":"session.updated"');
    if (!OF_INTEREST.test(text)) return;
    const { type, item_id, response, error } = JSON.parse(text);
    if (type === "input_audio_buffer.speech_started") log.turnBegan();
    if (type === "input_audio_buffer.committed") log.turnEnded(turnWords.get(item_id));
    if (type === "error") {
      log.note(`sends the error ${error.code}`);
      if (own.delete(error.event_id)) log.requestEnded();
      if (error.param === "session") log.failed("the update was refused");
    }
    if (type !== "response.done") return;
    const asked = own.delete(response.id);
    const early = log.earlyReplies.find(({ id }) => id === response.id);
    log.note(`ends ${asked ? "its" : early ? "an early" : "an unasked"} reply: ${response.status}`);
    if (asked) log.requestEnded();
    if ((asked || early?.kept) && response.status === "failed")
      log.failed(response.status_details.error.code);
    for (const item of response.output) {
      if (item.type !== "function_call" || item.status !== "completed") continue;
      log.called(item.call_id, `${item.name} ${item.arguments}`);
    }
  });
  return turn;
}
