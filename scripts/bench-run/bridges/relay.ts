import { WebSocket } from "ws";
import { INSTRUCTIONS, order } from "./contract.ts";
import { servePlainly } from "./plain-server.ts";

interface PhoneFrame {
  event: string;
  streamSid: string;
  media: { payload: string };
}

interface ModelEvent {
  type: string;
  delta: string;
  response: { output: { call_id?: string }[] };
}

const { modelUrl } = order();

// The floor: one JSON parse for each frame, with no marks, checks, state or storage.
servePlainly((phone) => {
  const model = new WebSocket(modelUrl, { perMessageDeflate: false });
  const send = (event: object): void => model.send(JSON.stringify(event));
  let streamSid = "";
  model.on("open", () => {
    send({ type: "session.update", session: { type: "realtime", instructions: INSTRUCTIONS.first } });
    send({ type: "response.create" });
  });
  phone.on("message", (data) => {
    const frame = JSON.parse(data.toString()) as PhoneFrame;
    if (frame.event === "media")
      model.send(`{"type":"input_audio_buffer.append","audio":"${frame.media.payload}"}`);
    else streamSid = frame.streamSid;
  });
  model.on("message", (data) => {
    const event = JSON.parse(data.toString()) as ModelEvent;
    if (event.type === "response.output_audio.delta")
      phone.send(`{"event":"media","streamSid":"${streamSid}","media":{"payload":"${event.delta}"}}`);
    const call_id = event.type === "response.done" && event.response.output[0]?.call_id;
    if (!call_id) return;
    send({ type: "conversation.item.create", item: { type: "function_call_output", call_id, output: "{}" } });
    send({ type: "response.create" });
  });
  phone.on("close", () => model.terminate());
  model.on("error", () => phone.terminate());
});
