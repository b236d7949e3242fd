import { Duplex } from "node:stream";
import { setImmediate } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Sender, WebSocket } from "ws";
import { Shortcut } from "../../src/host/websocket/shortcut.ts";

vi.mock("../../src/host/websocket/intercept-reads.ts", () => ({
  interceptReads(tcp, reader) {
    const push = tcp.push.bind(tcp);
    tcp.push = (chunk) => {
      if (!chunk) return push(chunk);
      // The real buffer has an earlier read's bytes after this one's.
      const shared = Buffer.concat([chunk, Buffer.from([0, 0x81, 1, 0, 0x81, 0, 0, 0])]);
      const taken = reader.take(shared, chunk.length);
      return taken === chunk.length || push(shared.subarray(taken, chunk.length));
    };
  },
}));

/** A socket of `ws` over a connection whose reads the test cuts as it likes. */
function reader(side, withShortcut) {
  const written = [];
  const tcp = new Duplex({ read() {}, write: (chunk, _, done) => done(null, written.push(chunk)) });
  const socket = new WebSocket(null, undefined, { autoPong: true });
  socket._isServer = side === "server";
  const seen = [];
  const quick = vi.fn((text) => seen.push(["text", text]));
  if (withShortcut) Object.assign(new Shortcut(socket, side), { listener: { receive: quick } }).attach(tcp);
  socket.setSocket(tcp, Buffer.alloc(0), { maxPayload: 100_000, allowSynchronousEvents: true });
  socket.on("message", (data, binary) => seen.push([binary ? "binary" : "text", data.toString()]));
  socket.on("ping", (data) => seen.push(["ping", data.toString()]));
  socket.on("error", (error) => seen.push(["error", error.code]));
  return { tcp, socket, seen, quick };
}

const framed = (data, options) =>
  Buffer.concat(Sender.frame(Buffer.from(data), { fin: true, opcode: 1, ...options }));

const ascii = fc.oneof(
  { weight: 8, arbitrary: fc.string({ maxLength: 400, size: "max" }) },
  fc.constantFrom(0, 125, 126, 65_535, 65_536).map((length) => "a".repeat(length)),
);

function messages(mask) {
  const of = (arbitrary, options, weight = 1) => ({
    weight,
    arbitrary: arbitrary.map((data) => framed(data, { mask, ...options })),
  });
  const fragments = fc
    .tuple(ascii, ascii)
    .map(([first, last]) =>
      Buffer.concat([
        framed(first, { mask, fin: false }),
        framed("between", { mask }),
        framed(last, { mask, opcode: 0 }),
      ]),
    );
  const message = fc.oneof(
    of(ascii, {}, 30),
    of(fc.string({ unit: "grapheme" }), {}, 4),
    of(ascii, { opcode: 2 }, 2),
    of(fc.string({ maxLength: 20 }), { opcode: 9 }, 3),
    {
      weight: 2,
      arbitrary: ascii.map((text) =>
        Buffer.concat([framed(text, { mask, fin: false }), framed("end", { mask, opcode: 0 })]),
      ),
    },
    // Each of these ends the conversation.
    of(fc.constant([0x61, 0xff]), {}),
    of(ascii, { mask: !mask }),
    of(ascii, { rsv1: true }),
    of(fc.constant([0x03, 0xe8]), { opcode: 8 }),
    fragments,
  );
  return fc.array(message, { maxLength: 12 });
}

test.each(["server", "client"])(
  "a %s reads what ws alone would, however the bytes are cut or paused",
  async (side) => {
    let quickOnes = 0;
    const reads = fc.array(fc.record({ at: fc.nat(), exact: fc.boolean(), pause: fc.nat(5) }), {
      maxLength: 12,
    });
    const property = fc.asyncProperty(messages(side === "server"), reads, async (frames, cuts) => {
      const bytes = Buffer.concat(frames);
      const placeOf = ({ at, exact }) =>
        exact ? Buffer.concat(frames.slice(0, at % 12)).length : at % (bytes.length + 1);
      const places = [0, ...cuts.map(placeOf).sort((a, b) => a - b), bytes.length];
      const [plain, ours] = [reader(side, false), reader(side, true)];
      for (const { tcp, socket } of [plain, ours]) {
        await setImmediate();
        for (const [index, end] of places.slice(1).entries()) {
          if (cuts[index]?.pause === 0) socket.pause();
          else socket.resume();
          if (end > places[index]) tcp.push(Buffer.from(bytes.subarray(places[index], end)));
          await setImmediate();
        }
        await setImmediate();
      }
      expect([ours.seen, ours.socket.readyState === WebSocket.OPEN]).toEqual([
        plain.seen,
        plain.socket.readyState === WebSocket.OPEN,
      ]);
      quickOnes += ours.quick.mock.calls.length;
      for (const { socket } of [plain, ours]) socket.terminate();
    });
    await fc.assert(property, { seed: 9, numRuns: Number(process.env.RUNS ?? 300) });
    expect(quickOnes).toBeGreaterThan(200);
  },
);
