import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { apiOf } from "../publishing/node.ts";
import { eventually } from "../support/rig.ts";

export async function openStream({ url }, path, options = { origin: url }) {
  const socket = new WebSocket(url.replace("http", "ws") + path, options);
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  return socket;
}

/** A call over the page's stream, which plays each sound in no time. */
export async function streamCall(server, streamPath) {
  const socket = await openStream(server, streamPath);
  const send = (frame) => socket.send(JSON.stringify(frame));
  const shown = [];
  const events = (type) => shown.filter((it) => it.type === type);
  const call = {
    events,
    frames: 0,
    closed: once(socket, "close"),
    get runId() {
      return events("started")[0]?.runId;
    },
    get state() {
      return events("state").at(-1)?.state;
    },
    said: () => events("transcript").flatMap(({ from, text }) => (from === "agent" ? [text] : [])),
    hears: (words) => eventually(() => call.said().some((it) => it.includes(words))),
    listening: () => eventually(() => events("activity").at(-1)?.activity === "listening"),
    async press(keys) {
      await call.listening();
      for (const digit of keys) send({ event: "dtmf", dtmf: { digit } });
    },
    async hangUp() {
      send({ event: "stop" });
      await call.closed;
    },
  };
  socket.on("message", (data) => {
    const frame = JSON.parse(String(data));
    if (frame.event === "show") shown.push(frame.show);
    if (frame.event === "media") call.frames++;
    if (frame.event === "mark") send(frame);
  });
  send({ event: "start" });
  return call;
}

export async function pageCall(server, request = {}) {
  const { streamPath, error } = await apiOf(server).api("/browser-calls", request);
  if (error) throw new Error(error);
  const call = await streamCall(server, streamPath);
  await call.listening();
  return call;
}
