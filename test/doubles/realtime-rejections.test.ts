import { once } from "node:events";
import { expect, test } from "vitest";
import { lostToVoiceDetection } from "../../src/testing/realtime/races.ts";
import type { RealtimeEvent } from "../../src/testing/realtime/types.ts";
import { FOREVER, MODEL, PCMU, RealtimeClient, startEmulator, update } from "./realtime-client.ts";

const create = (item: object): RealtimeEvent => ({ type: "conversation.item.create", item });
const message = (role: string, type: string, id?: string): RealtimeEvent =>
  create({ type: "message", id, role, content: [{ type, text: "Hello" }] });
const output = (call_id: string): RealtimeEvent =>
  create({ type: "function_call_output", call_id, output: "{}" });
const tool = (fields: object): RealtimeEvent =>
  update({ tools: [{ type: "function", name: "look", ...fields }] });
const truncate = (item_id: string | undefined, audio_end_ms: number): RealtimeEvent => ({
  type: "conversation.item.truncate",
  item_id,
  content_index: 0,
  audio_end_ms,
});

test("a wrong key gets 401", async () => {
  const emulator = await startEmulator();
  const { socket } = new RealtimeClient(emulator, undefined, { authorization: "Bearer wrong" });
  await expect(once(socket, "open")).rejects.toThrow("401");
  expect(emulator.violations).toHaveLength(1);
});

test.each([
  ["missing_model", "", {}],
  ["model_not_found", "?model=gpt-4o-realtime-preview", {}],
  ["beta_api_shape_disabled", `?model=${MODEL}`, { "OpenAI-Beta": "realtime=v1" }],
])("a connection is closed with %s", async (code, query, headers) => {
  const client = new RealtimeClient(await startEmulator(), query, headers);
  await once(client.socket, "close");
  expect(client.events).toMatchObject([{ type: "error", error: { code } }]);
  expect(client.emulator.violations).toHaveLength(1);
});

test.each<[string, (spokenId: string | undefined) => RealtimeEvent[]]>([
  ["Unknown event type", () => [{ type: "response.begin" }]],
  ["Missing required parameter: 'session.type'", () => [{ type: "session.update", session: {} }]],
  ["Unknown parameter: 'session.temperature'", () => [update({ temperature: 1 })]],
  [
    "'session.audio.input.format.rate'",
    () => [update({ audio: { input: { format: { ...PCMU, rate: 8000 } } } })],
  ],
  ["model of a session cannot change", () => [update({ model: "gpt-realtime-1.5" })]],
  ["voice cannot change", () => [update({ audio: { output: { voice: "cedar" } } })]],
  ["audio or text alone", () => [update({ output_modalities: ["audio", "text"] })]],
  ["tools[0].name", () => [tool({ name: "look up" })]],
  ["of type 'object'", () => [tool({ parameters: { type: "string" } })]],
  ["top level", () => [tool({ parameters: { type: "object", anyOf: [{}] } })]],
  ["required must be array", () => [tool({ parameters: { type: "object", required: true } })]],
  ["base64", () => [{ type: "input_audio_buffer.append", audio: "a b" }]],
  ["commit needs 100 ms", () => [{ type: "input_audio_buffer.commit" }]],
  ["not available", () => [{ type: "output_audio_buffer.clear" }]],
  ["over 32", () => [message("user", "input_text", "x".repeat(33))]],
  ["already exists", () => [message("user", "input_text", "mine"), message("user", "input_text", "mine")]],
  ["item_2 does not exist", () => [{ type: "conversation.item.delete", item_id: "item_2" }]],
  ["item.content.0.type", () => [message("assistant", "text")]],
  ["only add output_text", () => [message("assistant", "output_audio")]],
  ["not in the conversation", () => [output("call_1")]],
  [
    "already has",
    () => [
      create({ type: "function_call", call_id: "c", name: "f", arguments: "" }),
      output("c"),
      output("c"),
    ],
  ],
  ["does not exist", () => [truncate("item_1", 0)]],
  ["assistant's audio", () => [message("user", "input_text", "mine"), truncate("mine", 0)]],
  ["already shorter", (id) => [truncate(id, 501)]],
  ["expected an integer", (id) => [truncate(id, 10.5)]],
])("an event is rejected by its id: %s", async (words, events) => {
  const client = await RealtimeClient.start({ respond: () => [{ say: "Hello", ms: 500 }] });
  await client.respond();
  const { config } = client.session;
  await client.send(...events(client.session.items[0]?.id).map((event) => ({ ...event, event_id: "mine" })));
  expect(client.got("error")).toMatchObject([
    { error: { type: "invalid_request_error", event_id: "mine", message: expect.stringContaining(words) } },
  ]);
  expect(client.emulator.violations).toHaveLength(1);
  expect(client.session.config).toEqual(config);
});

test("a second response is rejected, unless it is out of band", async () => {
  const client = await RealtimeClient.start({ respond: () => FOREVER });
  const type = "response.create";
  await client.send({ type }, { type }, { type, response: { conversation: "none" } });
  expect(client.got("error")).toMatchObject([
    { error: { code: "conversation_already_has_active_response" } },
  ]);
  expect(client.session.responses).toHaveLength(2);
  expect(lostToVoiceDetection(client.emulator.violations[0], [client.session])).toBe(false);
});

test.each([401, 429, 503])(
  "connections can be refused with HTTP %i, which is no violation",
  async (status) => {
    const emulator = await startEmulator();
    emulator.faults.refuseConnections = status;
    await expect(once(new RealtimeClient(emulator).socket, "open")).rejects.toThrow(String(status));
    emulator.faults.refuseConnections = undefined;
    await once(new RealtimeClient(emulator).socket, "open");
    expect(emulator.sessions).toHaveLength(1);
    expect(emulator.violations).toEqual([]);
  },
);

test("a cancel when idle is an error, but no violation", async () => {
  const client = await RealtimeClient.start();
  await client.send({ type: "response.cancel" });
  expect(client.events).toMatchObject([{ error: { code: "response_cancel_not_active" } }]);
  expect(client.emulator.violations).toEqual([]);
});
