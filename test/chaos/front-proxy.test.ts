import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { startFrontProxy } from "../../scripts/chaos-run/front-proxy.ts";
import { Upstreams } from "../../scripts/chaos-run/upstreams.ts";

async function standIn(name, fault) {
  const server = createServer(async (request, response) => {
    const probed = request.url === "/readyz";
    if (fault === "dies" && !probed) return void request.socket.destroy();
    const refused = fault === (probed ? "is not ready" : "answers 503");
    response.writeHead(refused ? 503 : 200).end(name + (await text(request)));
  });
  const verifyClient = ({ req }, decide) =>
    fault === "dies" ? req.socket.destroy() : decide(fault !== "answers 503", 503);
  new WebSocketServer({ server, verifyClient }).on("connection", (socket) =>
    socket.on("message", () => socket.send(JSON.stringify({ event: "media", name }))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}` };
}

async function proxied(fault) {
  const upstreams = new Upstreams([await standIn("a", fault), await standIn("b")]);
  await upstreams.probe();
  const proxy = await startFrontProxy(upstreams);
  onTestFinished(() => {
    proxy.close();
    upstreams.close();
  });
  const post = async () => (await fetch(`${proxy.url}/webhook`, { method: "POST", body: "!" })).text();
  async function stream() {
    const socket = new WebSocket(proxy.url.replace("http", "ws"));
    await once(socket, "open");
    socket.send(JSON.stringify({ event: "start", start: { callSid: "CA1" } }));
    return JSON.parse((await once(socket, "message"))[0]).name;
  }
  return { proxy, post, stream };
}

test("requests and streams go to each node in turn, and a stream's first audio is noted", async () => {
  const { proxy, post, stream } = await proxied();
  expect([await post(), await post(), await stream(), await stream()]).toEqual(["a!", "b!", "a", "b"]);
  expect(proxy.streams).toMatchObject(
    [0, 1].map((node) => ({ node, callId: "CA1", firstAudioAt: expect.any(Number) })),
  );
});

test.each(["is not ready", "answers 503", "dies"])("a node that %s is passed over", async (fault) => {
  const { post, stream } = await proxied(fault);
  expect([await post(), await post(), await stream(), await stream()]).toEqual(["b!", "b!", "b", "b"]);
});
