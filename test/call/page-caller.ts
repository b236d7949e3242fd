import { once } from "node:events";
import { onTestFinished } from "vitest";
import { WebSocket } from "ws";

/** A browser call to a rig's server, which plays audio on the rig's clock. `shown` gives what its screen was told. */
export async function pageCall({ server, clock, follow }, wish = {}) {
  const ticket = await fetch(`${server.url}/api/browser-calls`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.adminToken}`, "content-type": "application/json" },
    body: JSON.stringify(wish),
  });
  const url = new URL((await ticket.json()).streamPath, server.url);
  const socket = new WebSocket(url, { origin: server.url });
  onTestFinished(() => socket.terminate());
  const send = (frame) => socket.send(JSON.stringify(frame));
  const shown = [];
  const marks = new Set();
  let runsOutAt = 0;
  const phone = {
    id: url.searchParams.get("call"),
    clears: 0,
    get playing() {
      return marks.size > 0;
    },
    get status() {
      return socket.readyState === WebSocket.CLOSED ? "completed" : "in-progress";
    },
    speak(audio) {
      for (let at = 0; at < audio.length; at += 160) {
        const payload = Buffer.from(audio.subarray(at, at + 160)).toString("base64");
        clock.after(at / 8, () => send({ event: "media", media: { payload } }));
      }
    },
    press(keys) {
      for (const digit of keys) send({ event: "dtmf", dtmf: { digit } });
    },
    hangUp: () => send({ event: "stop" }),
  };
  socket.on("message", (data) => {
    const { event, show, media, mark } = JSON.parse(data);
    runsOutAt = Math.max(runsOutAt, clock.now());
    if (event === "show") shown.push(show);
    if (event === "media") runsOutAt += Buffer.byteLength(media.payload, "base64") / 8;
    if (event === "mark") {
      marks.add(mark);
      clock.after(runsOutAt - clock.now(), () => marks.delete(mark) && send({ event, mark }));
    }
    if (event === "clear") {
      phone.clears += 1;
      runsOutAt = 0;
      marks.clear();
    }
  });
  await once(socket, "open");
  send({ event: "start" });
  return Object.assign(follow(phone), {
    type: (text) => send({ event: "text", text }),
    shown: (type) => shown.filter((it) => !type || it.type === type),
  });
}
