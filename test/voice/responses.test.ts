import { setImmediate } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { FakeClock } from "../../src/testing/fake-clock.ts";
import { REPLY_SILENCE_MS } from "../../src/voice/openai/pending-reply.ts";
import { COLLISION, Responses, START_MS } from "../../src/voice/openai/responses.ts";

const CREATE = { type: "response.create" };
const FRESH = { endMs: 1_000, stale: false };
const cancel = (response_id) => ({ type: "response.cancel", response_id });
const toolCall = (call_id, status = "completed") => ({ type: "function_call", status, call_id, name: "t" });

function session() {
  const sent = [];
  const abort = new AbortController();
  const clock = new FakeClock();
  const channel = {
    ask: () => `e${sent.push(CREATE)}`,
    cancel: (id) => sent.push(cancel(id)),
    refuse: vi.fn(),
    truncate: vi.fn(),
    erase: vi.fn(),
  };
  const listener = { audio: vi.fn(), itemDone: vi.fn() };
  const responses = new Responses(channel, clock);
  return {
    ...{ sent, abort, clock, channel, listener, responses },
    reply: (toldAtMs = 0) => responses.reply(listener, abort.signal, toldAtMs),
    created: (id, request) =>
      responses.take({ type: "response.created", response: { id, metadata: request && { request } } }),
    audio: (response_id, delta) =>
      responses.takeAudio({ type: "response.output_audio.delta", response_id, item_id: "item", delta }),
    done: (id, output = []) =>
      responses.take({ type: "response.done", response: { id, status: "completed", output } }),
  };
}

/** Its first response has named its request. */
async function greeted() {
  const it = session();
  const greeting = it.reply();
  it.created("greeting", "e1");
  it.done("greeting");
  await greeting;
  return it;
}

describe("a reply that the call asks for", () => {
  test("is cancelled as soon as it exists, if the caller has cut in before", async () => {
    const it = session();
    const reply = it.reply();
    it.abort.abort();
    expect(it.sent).toEqual([CREATE]);
    it.created("r1");
    expect(it.sent).toEqual([CREATE, cancel("r1")]);
    it.done("r1", [toolCall("c", "incomplete")]);
    expect([await reply, it.clock.pending]).toEqual([[], 0]);
  });

  test("is asked for again when the response that it lost to ends", async () => {
    const it = session();
    const reply = it.reply();
    expect(it.responses.takeError({ code: "invalid_value", event_id: "other" })).toBe(false);
    expect(it.responses.takeError({ code: COLLISION, event_id: "other" })).toBe(false);
    it.responses.turnEnded(FRESH);
    it.created("theirs");
    expect(it.responses.takeError({ code: COLLISION, event_id: "e1" })).toBe(true);
    it.done("theirs");
    expect(it.sent).toEqual([CREATE, cancel("theirs"), CREATE]);
    it.created("ours");
    it.done("ours");
    expect(await reply).toEqual([]);
  });

  test.each([
    ["e1", "e2"],
    [null, "e2"],
    ["e1", undefined],
  ])(
    "is asked for again if it is refused (as %s) only after that response has ended (then named %s)",
    async (event_id, request) => {
      const it = session();
      void it.reply();
      it.responses.takeError({ code: COLLISION, event_id });
      await it.clock.advance(START_MS);
      it.created("ours", request);
      it.audio("ours", "AAAA");
      expect([it.sent, it.listener.audio.mock.calls]).toEqual([[CREATE, CREATE], [["item", "AAAA"]]]);
    },
  );

  test("is not the response that beat it, if that is announced after the refusal", async () => {
    const it = await greeted();
    void it.reply();
    it.responses.takeError({ code: COLLISION, event_id: "e2" });
    it.created("theirs");
    it.audio("theirs", "AAAA");
    it.done("theirs");
    expect([it.sent, it.listener.audio.mock.calls]).toEqual([[CREATE, CREATE, cancel("theirs"), CREATE], []]);
  });

  test("fails if it goes silent", async () => {
    const it = session();
    const failure = expect(it.reply()).rejects.toThrow(/silent for 10 s/);
    it.created("r1");
    await it.clock.advance(REPLY_SILENCE_MS);
    await failure;
  });
});

describe("a reply that voice detection starts", () => {
  test.each([0, 1, 2, 3])(
    "is taken whole with no request, when %i of its events have come",
    async (count) => {
      const it = session();
      const events = [
        () => it.created("r1"),
        () => it.audio("r1", "AAAA"),
        () => it.done("r1", [toolCall("c")]),
      ];
      it.responses.turnEnded(FRESH);
      for (const event of events.slice(0, count)) event();
      const reply = it.reply(FRESH.endMs - 20);
      await setImmediate();
      for (const event of events.slice(count)) event();

      expect(await reply).toMatchObject([{ id: "c" }]);
      expect([it.sent, it.listener.audio.mock.calls, it.clock.pending]).toEqual([[], [["item", "AAAA"]], 0]);
      expect(it.channel.refuse).not.toHaveBeenCalled();
    },
  );

  test.each([
    ["the model has been told something since the turn's end", FRESH, FRESH.endMs],
    ["a swap was unconfirmed", { ...FRESH, stale: true }, 0],
  ])("is undone, and another asked for, if %s", async (_, early, toldAtMs) => {
    const it = session();
    it.responses.turnEnded(early);
    const reply = it.reply(toldAtMs);
    it.created("r1");
    it.audio("r1", "AAAA");
    expect(it.sent).toEqual([cancel("r1")]);
    it.done("r1", [toolCall("c1")]);
    expect([it.channel.refuse.mock.calls, it.channel.truncate.mock.calls]).toEqual([[["c1"]], [["item", 0]]]);
    expect(it.sent).toEqual([cancel("r1"), CREATE]);

    it.created("r2");
    it.done("r2", [toolCall("c2")]);
    expect([await reply, it.listener.audio.mock.calls]).toMatchObject([[{ id: "c2" }], []]);
  });

  test("leaves no words behind that were cancelled before their audio", () => {
    const it = session();
    it.responses.turnEnded({ ...FRESH, stale: true });
    it.created("r1");
    it.audio("r1", "AAAA");
    it.done(
      "r1",
      ["item", "mute"].map((id) => ({ id, type: "message" })),
    );
    expect([it.channel.truncate.mock.calls, it.channel.erase.mock.calls]).toEqual([
      [["item", 0]],
      [["mute"]],
    ]);
  });

  test("is cancelled if the call makes another move", async () => {
    const it = session();
    it.responses.turnEnded(FRESH);
    it.created("r1");
    expect(it.sent).toEqual([]);
    await setImmediate();
    expect(it.sent).toEqual([cancel("r1")]);
  });

  test("is no answer to a second turn that has ended in the same read", () => {
    const it = session();
    it.responses.turnEnded(FRESH);
    it.created("r1");
    it.responses.turnEnded({ ...FRESH, endMs: 2_000 });
    void it.reply();
    it.audio("r1", "AAAA");
    it.done("r1");
    expect([it.sent, it.listener.audio.mock.calls]).toEqual([[cancel("r1"), CREATE], []]);
  });

  test("is not taken for the answer to a request that was already on its way", () => {
    const it = session();
    void it.reply();
    it.responses.turnEnded(FRESH);
    it.created("r1");
    it.responses.takeError({ code: COLLISION, event_id: "e1" });
    it.audio("r1", "AAAA");
    it.done("r1");
    expect([it.sent, it.listener.audio.mock.calls]).toEqual([[CREATE, cancel("r1"), CREATE], []]);
  });

  test("may lose that race, and if responses name no request, the call's own is asked for again", async () => {
    const it = session();
    void it.reply();
    it.responses.turnEnded(FRESH);
    it.created("ours");
    expect(it.responses.takeError({ code: COLLISION, event_id: null })).toBe(true);
    it.done("ours");
    await it.clock.advance(START_MS);
    expect(it.sent).toEqual([CREATE, cancel("ours"), CREATE]);
  });

  test("is not expected while another is under way", () => {
    const it = session();
    it.created("r1");
    it.responses.turnEnded(FRESH);
    void it.reply();
    it.done("r1");
    expect(it.sent).toEqual([cancel("r1"), CREATE]);
  });

  test.each([false, true])("is asked for if it does not begin (stale: %s)", async (stale) => {
    const it = session();
    it.responses.turnEnded({ ...FRESH, stale });
    const reply = it.reply();
    await it.clock.advance(START_MS - 1);
    expect(it.sent).toEqual([]);
    await it.clock.advance(1);
    it.created("r1", "e1");
    it.done("r1", [toolCall("c")]);
    expect([await reply, it.sent]).toMatchObject([[{ id: "c" }], [CREATE]]);
  });

  test.each([false, true])("is not taken once it is overdue (stale: %s)", async (stale) => {
    const it = session();
    it.responses.turnEnded({ ...FRESH, stale });
    const reply = it.reply();
    await it.clock.advance(START_MS);
    it.created("late");
    it.audio("late", "AAAA");
    it.done("late", [toolCall("c1")]);
    // This one was made before the first had been cleared up.
    it.created("crossed", "e1");
    it.audio("crossed", "AAAA");
    it.done("crossed", [toolCall("c2")]);
    it.created("ours", "e4");
    it.done("ours", [toolCall("c3")]);
    expect(await reply).toMatchObject([{ id: "c3" }]);
    expect(it.sent).toEqual([CREATE, cancel("late"), cancel("crossed"), CREATE]);
    expect([it.listener.audio.mock.calls, it.clock.pending]).toEqual([[], 0]);
  });

  test("does not leave the call waiting on a request that it beat, if the refusal names none", async () => {
    const it = await greeted();
    void it.reply();
    it.responses.turnEnded(FRESH);
    it.created("r1");
    it.responses.takeError({ code: COLLISION, event_id: null });
    it.done("r1");
    await it.clock.advance(START_MS);
    expect(it.sent).toEqual([CREATE, CREATE, cancel("r1"), CREATE]);
  });

  test("may beat a request whose refusal comes only after it has ended", async () => {
    const it = await greeted();
    void it.reply();
    it.responses.turnEnded(FRESH);
    it.created("r1");
    it.done("r1");
    expect(it.responses.takeError({ code: COLLISION, event_id: "e2" })).toBe(true);
    await it.clock.advance(START_MS);
    expect(it.sent).toEqual([CREATE, CREATE, cancel("r1"), CREATE]);
  });

  test("that never begins, twice, is made up for even if responses name no request", async () => {
    const it = session();
    it.responses.turnEnded(FRESH);
    const reply = it.reply();
    for (const id of ["r1", "r2"]) {
      await it.clock.advance(START_MS);
      it.created(id);
      it.done(id);
      if (id === "r1") it.responses.turnEnded(FRESH);
    }
    await it.clock.advance(START_MS);
    it.created("r3");
    it.done("r3", [toolCall("c")]);
    expect(await reply).toMatchObject([{ id: "c" }]);
    expect(it.sent).toEqual([CREATE, cancel("r1"), CREATE, cancel("r2"), CREATE]);
  });

  test("that never begins holds no later reply up", async () => {
    const it = session();
    it.responses.turnEnded(FRESH);
    await setImmediate();
    await it.clock.advance(START_MS);
    void it.reply();
    expect(it.sent).toEqual([CREATE]);
  });

  test("does not have a request that is on its way sent twice", async () => {
    const it = session();
    void it.reply();
    it.responses.turnEnded(FRESH);
    await it.clock.advance(4 * START_MS);
    it.created("ours", "e1");
    it.audio("ours", "AAAA");
    expect([it.sent, it.listener.audio.mock.calls]).toEqual([[CREATE], [["item", "AAAA"]]]);
  });

  test("is not taken for that of a second turn which ends before it begins, and nor is a second", async () => {
    const it = await greeted();
    it.responses.turnEnded({ ...FRESH, stale: true });
    it.responses.turnEnded({ ...FRESH, endMs: 2_000 });
    void it.reply();
    it.created("r1");
    it.done("r1");
    it.created("r2");
    expect(it.sent).toEqual([CREATE, cancel("r1"), CREATE, cancel("r2")]);
  });

  test("leaves nothing behind when the session ends", async () => {
    const it = session();
    it.responses.turnEnded(FRESH);
    it.responses.fail(new Error("Closed."));
    await setImmediate();
    expect([it.sent, it.clock.pending]).toEqual([[], 0]);
  });
});
