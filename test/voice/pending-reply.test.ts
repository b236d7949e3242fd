import { expect, test, vi } from "vitest";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { PendingReply, REPLY_SILENCE_MS } from "../../src/voice/openai/pending-reply.ts";

function pending() {
  const sent = [];
  const abort = new AbortController();
  const clock = new FakeClock();
  const reply = new PendingReply(
    (event) => `e${sent.push(event)}`,
    { audio: vi.fn(), itemDone: vi.fn() },
    abort.signal,
    clock,
  );
  const created = (id) => reply.take({ type: "response.created", response: { id } });
  const done = (id, output = []) =>
    reply.take({ type: "response.done", response: { id, status: "completed", output } });
  return { sent, abort, clock, reply, created, done };
}

test("a barge-in before the response exists cancels it as soon as it does", async () => {
  const { sent, abort, reply, created, done, clock } = pending();
  abort.abort();
  expect(sent).toHaveLength(1);
  created("r1");
  expect(sent[1]).toEqual({ type: "response.cancel", response_id: "r1" });
  done("r1", [
    { type: "function_call", status: "incomplete", call_id: "c", name: "take_action", arguments: "{}" },
  ]);
  expect([await reply.done, clock.pending]).toEqual([[], 0]);
});

test("a request that loses to another response is sent again when that one ends", async () => {
  const { sent, reply, created, done } = pending();
  expect(reply.takeError({ code: "conversation_already_has_active_response", event_id: "other" })).toBe(
    false,
  );
  expect(reply.takeError({ code: "conversation_already_has_active_response", event_id: "e1" })).toBe(true);
  done("theirs");
  expect(sent).toEqual([{ type: "response.create" }, { type: "response.create" }]);
  created("ours");
  done("ours");
  expect(await reply.done).toEqual([]);
});

test("a response that goes silent fails", async () => {
  const { reply, created, clock } = pending();
  created("r1");
  const failure = expect(reply.done).rejects.toThrow(/silent for 10 s/);
  await clock.advance(REPLY_SILENCE_MS);
  await failure;
});
