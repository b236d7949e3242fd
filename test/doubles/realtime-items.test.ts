import { expect, test } from "vitest";
import { RealtimeClient } from "./realtime-client.ts";

const create = (id: string) => ({
  type: "conversation.item.create",
  item: { id, type: "message", role: "system", content: [{ type: "input_text", text: "Be brief." }] },
});

test("an item keeps the id that its client chose, and can be deleted by it", async () => {
  const client = await RealtimeClient.start();
  const id = "x".repeat(32);
  await client.send(create(id), create("next"), { type: "conversation.item.delete", item_id: id });
  expect(client.got("conversation.item.added")).toMatchObject([
    { previous_item_id: null, item: { id } },
    { previous_item_id: id, item: { id: "next" } },
  ]);
  expect(client.got("conversation.item.deleted")).toMatchObject([{ item_id: id }]);
  expect(client.session.items).toMatchObject([{ id: "next" }]);
  expect(client.emulator.violations).toEqual([]);
});

test.each([
  [1_000, 880],
  [50, 0],
])(
  "speech that begins at %i ms is reported from %i ms, with its padding",
  async (quietMs, audio_start_ms) => {
    const client = await RealtimeClient.start(undefined, {
      turn_detection: { type: "server_vad", prefix_padding_ms: 120 },
    });
    await client.pause(quietMs);
    await client.speak(100);
    expect(client.got("input_audio_buffer.speech_started")).toMatchObject([{ audio_start_ms }]);
  },
);

test("a failed response can say when to try again", async () => {
  const message = "Rate limit reached. Please try again in 1.2s.";
  const client = await RealtimeClient.start({ respond: () => [{ fail: "rate_limit_exceeded", message }] });
  await client.respond();
  expect(client.events.at(-1)).toMatchObject({ response: { status_details: { error: { message } } } });
});

test("a given voice speaks the model's words and the speech API's, at each one's rate", async () => {
  const client = await RealtimeClient.start({
    respond: () => [{ say: "Hello" }],
    voice: (text, rate) => new Float32Array((text.length * rate) / 100),
  });
  await client.respond();
  expect(client.audioBytes).toBe(400);

  const { OPENAI_BASE_URL, OPENAI_API_KEY } = client.emulator.settings;
  const speech = await fetch(`${OPENAI_BASE_URL}/audio/speech`, {
    method: "POST",
    headers: { authorization: `Bearer ${OPENAI_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: "gpt-4o-mini-tts", voice: "marin", input: "Hi", response_format: "pcm" }),
  });
  expect((await speech.arrayBuffer()).byteLength).toBe(960);
  expect(client.emulator.violations).toEqual([]);
});

test("a turn with no words queued is transcribed from its own audio", async () => {
  const client = await RealtimeClient.start(
    { transcribe: (audio) => `${audio.length / 8} ms` },
    { turn_detection: { type: "server_vad", prefix_padding_ms: 100, create_response: false } },
  );
  client.session.willHear("queued");
  for (const ms of [100, 200]) {
    await client.speak(ms);
    await client.pause(1_000);
  }
  expect(client.session.items).toMatchObject([{ text: "queued" }, { text: "800 ms" }]);
});
