import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bench } from "../carriers/bench.ts";
import { CARRIERS } from "../support/rig.ts";
import { anyText, jsonIn, onTheWire, runs, someAudio } from "./damage.ts";

const LAST = "the last frame";
const REORDER_MS = 100;

const MEDIA = {
  twilio: (payload, chunk, track) => ({
    event: "media",
    sequenceNumber: "3",
    media: { track, chunk, timestamp: "5", payload },
    streamSid: "MZ1",
  }),
  telnyx: (payload, chunk, track) => ({
    event: "media",
    sequence_number: "3",
    media: { track, chunk, timestamp: "5", payload },
    stream_id: "s-1",
  }),
};

function framesOf(carrier) {
  const media = fc
    .tuple(
      someAudio,
      fc.constantFrom("1", "2", 1, undefined),
      fc.constantFrom("inbound", "inbound", "outbound"),
    )
    .map((parts) => MEDIA[carrier](...parts));
  const others = fc.oneof(
    anyText.map((name) => ({ event: "mark", mark: { name } })),
    fc.constantFrom(..."05*#A").map((digit) => ({ event: "dtmf", dtmf: { digit } })),
    fc.constantFrom({ event: "text", text: "1234" }, { event: "connected" }),
  );
  return fc.oneof({ weight: 2, arbitrary: media }, { weight: 1, arbitrary: others });
}

const isBase64 = (it) => typeof it === "string" && it.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(it);

/** What a frame may give the call, by a plain reading of its JSON. */
function meanings(text) {
  const { event, media, mark, dtmf } = Object(jsonIn(text));
  if (event === "mark" && typeof mark?.name === "string") return [[["mark", mark.name]]];
  if (event === "dtmf" && [..."0123456789*#"].includes(dtmf?.digit)) return [[["key", dtmf.digit]]];
  if (event !== "media" || !isBase64(media?.payload)) return [[]];
  const { payload, track = "inbound", chunk = 1 } = media;
  if (typeof track === "string" && track.startsWith("outbound")) return [[]];
  const audio = [["audio", payload]];
  // With a track or a number that makes no sense, the sound may be kept or dropped.
  return track === "inbound" && [1, "1", "2"].includes(chunk) ? [audio] : [audio, []];
}

test.each(CARRIERS)("on %s, a frame gives the call what its JSON means, or nothing", async (carrier) => {
  const it = await bench(carrier);
  const connect = it.switchboard.connect.bind(it.switchboard);
  const seen = { audio: 0, key: 0, mark: 0, nothing: 0 };
  let [got, taken, phone] = [[], Promise.withResolvers(), undefined];
  it.switchboard.connect = (line) => ({
    ...connect(line),
    audio: (payload) => got.push(["audio", payload]),
    key: (key) => got.push(["key", key]),
    text: (text) => got.push(["text", text]),
    mark: (name) => (name === LAST ? taken.resolve(true) : got.push(["mark", name])),
    ended: () => taken.resolve(false),
  });

  const property = fc.asyncProperty(onTheWire(framesOf(carrier)), async (text) => {
    phone ??= (await it.incoming()).phone;
    [got, taken] = [[], Promise.withResolvers()];
    // After a start, frames are numbered from 1 again.
    for (const frame of ['{"event":"start"}', text, JSON.stringify({ event: "mark", mark: { name: LAST } })])
      phone.sendRaw(frame);
    if (await taken.promise) await it.clock.advance(REORDER_MS);
    else phone = await phone.hangUp();
    expect(meanings(text)).toContainEqual(got);
    seen[got[0]?.[0] ?? "nothing"]++;
  });
  await fc.assert(property, runs(600));

  expect(Math.min(...Object.values(seen))).toBeGreaterThan(10);
  const closes = it.logged.filter((line) => /Closed a stream|could not be handled/.test(line));
  expect(closes.filter((line) => !line.includes("Too many malformed frames"))).toEqual([]);
});
