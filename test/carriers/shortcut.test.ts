import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { asciiJson } from "../../src/host/websocket/ascii-json.ts";
import { Shortcut } from "../../src/host/websocket/shortcut.ts";
import { eventually } from "../support/rig.ts";

// A shared key, so that TLS needs no certificate.
const psk = Buffer.alloc(32, 7);
const TLS = { ciphers: "PSK+HIGH", maxVersion: "TLSv1.2" };

async function bothEnds(scheme) {
  const server =
    scheme === "wss" ? https.createServer({ ...TLS, pskCallback: () => psk }) : http.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const end = (socket, side, tcp) => {
    const it = { socket, tcp, shortcut: new Shortcut(socket, side), got: [], quick: 0 };
    it.shortcut.listener = {
      receive(text) {
        it.quick += 1;
        it.got.push(text);
      },
    };
    it.shortcut.attach(tcp);
    socket.on("message", (data) => it.got.push(data.toString()));
    return it;
  };
  const ends = [];
  new WebSocketServer({ server }).on("connection", (socket, request) =>
    ends.push(end(socket, "server", request.socket)),
  );
  const client = new WebSocket(`${scheme}://127.0.0.1:${server.address().port}`, {
    ...TLS,
    pskCallback: () => ({ psk, identity: "test" }),
    checkServerIdentity() {},
  });
  client.once("upgrade", (response) => ends.push(end(client, "client", response.socket)));
  onTestFinished(() => {
    client.terminate();
    server.close();
  });
  await once(client, "open");
  return ends;
}

describe.each(["ws", "wss"])("over %s", (scheme) => {
  test("both ways, texts of every length arrive in order among those that ws sends, and none after the close", async () => {
    const ends = await bothEnds(scheme);
    // More than one pool of masks.
    const lengths = [0, 1, 2, 3, 4, 125, 126, 127, ...Array(1_100).fill(260), 65_535, 65_536, 260];
    const texts = lengths.map((length, at) => `${at}`.repeat(length).slice(0, length));
    for (const { socket, shortcut } of ends)
      for (const [at, text] of texts.entries()) (at % 50 === 49 ? socket : shortcut).send(text);
    await eventually(() => ends.every(({ got }) => got.length === texts.length));
    const [server, client] = ends;
    client.socket.close(1000);
    client.shortcut.send("late".repeat(50));
    const [[code]] = await Promise.all(ends.map(({ socket }) => once(socket, "close")));
    expect([code, server.got, client.got]).toEqual([1000, texts, texts]);
  });

  test("JSON in any script arrives as it was", async () => {
    const ends = await bothEnds(scheme);
    const value = { año: "¿Sí? 予約 😀 \u2028 \u007f \ud800 \\ñ" };
    for (const { shortcut } of ends) {
      shortcut.send(asciiJson(value));
      shortcut.sendAny(JSON.stringify(value));
      shortcut.sendAny("1");
    }
    await eventually(() => ends.every(({ got }) => got.length === 3));
    for (const { got } of ends) expect(got.map((text) => JSON.parse(text))).toEqual([value, value, 1]);
  });

  test("over TLS alone, what is gathered waits for a flush or for the end of the work in hand", async () => {
    const [from, to] = await bothEnds(scheme);
    const spies = [vi.spyOn(from.tcp, "_write"), vi.spyOn(from.tcp, "_writev")];
    const writes = () => spies.flatMap((it) => it.mock.calls).length;
    from.shortcut.gather();
    for (const text of ["one", "año"]) from.shortcut.sendAny(text);
    const before = writes();
    from.shortcut.flush();
    expect([before, writes()]).toEqual(scheme === "wss" ? [0, 1] : [2, 2]);
    expect(from.tcp.writableCorked).toBe(0);
    from.shortcut.gather();
    from.shortcut.gather();
    from.shortcut.send("three");
    await eventually(() => to.got.length === 3);
    expect([to.got, from.tcp.writableCorked]).toEqual([["one", "año", "three"], 0]);
  });

  test.each(["end", "destroy"])(
    "a connection's %s is seen after reads that took the shortcut",
    async (how) => {
      const [from, to] = await bothEnds(scheme);
      for (const [at, text] of ["first", "second"].entries()) {
        from.shortcut.send(text);
        await eventually(() => to.got.length > at);
      }
      const closed = once(to.socket, "close");
      from.tcp[how]();
      expect([(await closed)[0], to.got, to.quick > 0]).toEqual([1006, ["first", "second"], true]);
    },
  );

  /** An end that reads by the shortcut, and does `act` at the first of `texts`, which share a read. */
  async function actingInMidRead(texts, act) {
    const [from, to] = await bothEnds(scheme);
    from.shortcut.send("first");
    await eventually(() => to.got.length === 1);
    to.shortcut.listener = {
      receive(text) {
        to.got.push(text);
        if (text === texts[0]) act(to.socket);
      },
    };
    from.tcp.cork();
    for (const text of texts) from.shortcut.sendAny(text);
    from.tcp.uncork();
    return to;
  }

  test("a listener may destroy the socket with some of the read left over", async () => {
    const to = await actingInMidRead(["last", "año"], (socket) => socket.terminate());
    expect([(await once(to.socket, "close"))[0], to.got]).toEqual([1006, ["first", "last"]]);
  });

  test("a listener that pauses the socket gets no more of the read until it resumes", async () => {
    const to = await actingInMidRead(["x", "y"], (socket) => socket.pause());
    await eventually(() => to.got.length > 1);
    expect(to.got).toEqual(["first", "x"]);
    to.socket.resume();
    await eventually(() => to.got.length === 3);
  });

  test("this version of Node lets reads take the shortcut, also after a pause and after what cannot take it", async () => {
    const ends = await bothEnds(scheme);
    for (const [from, to] of [ends, ends.toReversed()]) {
      to.socket.pause();
      for (const text of ["año", "first"]) from.socket.send(text);
      to.socket.resume();
      await eventually(() => to.got.length === 2);
      const before = to.quick;
      from.socket.send("second");
      await eventually(() => to.got.length === 3);
      expect([to.got, to.quick - before]).toEqual([["año", "first", "second"], 1]);
    }
  });
});
