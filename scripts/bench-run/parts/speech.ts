import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { BYTES_PER_MS } from "../../../src/audio/g711.ts";
import type { DigitStrings } from "../../digit-strings.ts";
import { Bridge, type Site } from "../bridge.ts";
import { type Finding, ms } from "../findings.ts";
import { Phone } from "../load/phone.ts";
import { FRAME_MS, LINE_NOISE, type Piece, piecesOf } from "../load/sound.ts";
import { median, percentile } from "../statistics.ts";

const WAIT_MS = 20_000;
const BREATH_MS = 400;
const ACCEPTED_CODE = `select input->'params'->>'code' as code from ringfence_journal join ringfence_runs on id = run_id
  where call_id = $1 and verdict = 'accepted' and input->>'action' = 'ENTER'`;

/** Says one string on a call of its own, in real time. Gives the wait from its end to the next audio. */
async function say(url: string, audio: Uint8Array): Promise<{ callId: string; waitMs: number }> {
  let heardAt: number | undefined;
  const phone = new Phone({
    heard: (_, now) => {
      heardAt ??= now;
    },
    fault: () => {},
  });
  await phone.ring(url, 0);
  const began = performance.now();
  const send = async (piece: Piece): Promise<void> => {
    await sleep(Math.max(0, began + phone.ms - performance.now()));
    phone.send(piece);
  };
  const listen = async (done: () => boolean): Promise<void> => {
    for (
      const until = phone.ms + WAIT_MS;
      !done();
      await send(LINE_NOISE[(phone.ms / FRAME_MS) % LINE_NOISE.length] as Piece)
    )
      if (phone.ms > until) throw new Error(`The local engine was silent for ${WAIT_MS / 1000} s.`);
  };
  try {
    await listen(() => heardAt !== undefined && !phone.playing);
    const from = phone.ms + BREATH_MS;
    await listen(() => phone.ms >= from);
    for (const piece of piecesOf(audio, FRAME_MS * BYTES_PER_MS)) await send(piece);
    const endedAt = performance.now();
    heardAt = undefined;
    await listen(() => heardAt !== undefined);
    return { callId: phone.callSid, waitMs: (heardAt ?? Number.NaN) - endedAt };
  } finally {
    phone.hangUp();
  }
}

/** Four digits a call, through the server and its local engine. The journal says what was understood. */
export async function speech(site: Site, strings: DigitStrings, calls: number): Promise<Finding[]> {
  await using parts = new AsyncDisposableStack();
  const bridge = parts.use(await Bridge.start("ringfence", site, { local: true }));
  const db = parts.adopt(
    new pg.Client({ connectionString: bridge.databaseUrl, query_timeout: WAIT_MS }),
    (it) => it.end(),
  );
  await db.connect();
  const count = { right: 0, "asked again": 0, wrong: 0 };
  const waits: number[] = [];
  while (waits.length < calls) {
    const said = strings.random(4);
    const { callId, waitMs } = await say(bridge.url, strings.splice(said));
    const heard = (await db.query<{ code: string }>(ACCEPTED_CODE, [callId])).rows[0]?.code;
    count[heard === said ? "right" : heard === undefined ? "asked again" : "wrong"] += 1;
    waits.push(waitMs);
    site.progress(`${said}: ${heard ?? "asked again"}, after ${ms(waitMs)}.`);
  }
  bridge.requireNoTrouble();
  return [
    {
      figure: `Local engine, ${calls} strings of four digits`,
      measured: Object.entries(count)
        .map(([name, n]) => `${n} ${name}`)
        .join(", "),
    },
    {
      figure: "Local engine, last word to first audio",
      measured: `p50 ${ms(median(waits))}, p95 ${ms(percentile(waits, 0.95))}`,
    },
  ];
}
