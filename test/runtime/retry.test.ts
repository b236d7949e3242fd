import { once as emitted } from "node:events";
import { createServer } from "node:http";
import { DeclinedError, defineFlow, digits, effect, secret, UnknownOutcomeError } from "ringfence";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { assign } from "xstate";
import { DatabaseAwayError } from "../../src/store/database.ts";
import { ENGINES } from "../support/databases.ts";
import { act, hangUp, runtimes, unpark } from "../support/runtimes.ts";

function paying(work, retry, on = {}) {
  return defineFlow({
    name: "pay",
    migrations: ["create table payments (note text)"],
    context: { pin: null, result: null, declined: false },
    actions: { PAY: {}, KEY: { params: { pin: secret(digits(4)) } }, LEAVE: {} },
    effects: { pay: effect(work, { timeoutMs: 5_000, retry }) },
    machine: {
      on,
      initial: "idle",
      states: {
        idle: {
          on: {
            PAY: "paying",
            KEY: { target: "paying", actions: assign(({ event }) => ({ pin: event.pin })) },
          },
        },
        paying: {
          on: { LEAVE: "idle" },
          invoke: {
            src: "pay",
            input: ({ context }) => context.pin,
            onDone: { target: "paid", actions: assign(({ event }) => ({ result: event.output })) },
            onError: {
              target: "failed",
              actions: assign(({ event: { error } }) => ({
                result: error.message,
                declined: error instanceof DeclinedError,
              })),
            },
          },
        },
        paid: {},
        failed: {},
        over: { type: "final" },
      },
    },
  });
}

async function started(work, { retry, on, engine, before } = {}) {
  const all = await runtimes(paying(work, retry, on), engine);
  const first = all.node();
  const { run, release } = await first.start();
  before?.(first);
  await act(run, "PAY");
  const outcome = async () => {
    const { status, state, snapshot } = await all.stored(run);
    return status === "parked" ? ["parked"] : [state, snapshot.context.result];
  };
  return { ...all, first, run, release, outcome, payments: () => all.db.query("select note from payments") };
}

const unknown = () => Promise.reject(new UnknownOutcomeError("The bank answered 502."));
const failing = (error) => () => Promise.reject(error);
const inTurn = (...attempts) => vi.fn((input, scope) => attempts[scope.attempt - 1](input, scope));
const book = (note) => (tx) => tx.query("insert into payments values ($1) returning note", [note]);
const stored = (it, kind) =>
  vi.waitFor(async () => expect((await it.journal(it.run)).at(-1).input.kind).toBe(kind));

describe("an unknown outcome", () => {
  test("is retried under one key after pauses that double up to a limit, and then parked", async () => {
    const work = vi.fn(unknown);
    const it = await started(work, { retry: { attempts: 5, delayMs: 100, maxDelayMs: 300 } });
    await it.first.quiet();
    for (const [index, pause] of [100, 200, 300, 300].entries()) {
      await it.first.pass(pause - 1);
      expect(work).toHaveBeenCalledTimes(index + 1);
      await it.first.pass(1);
    }
    const scopes = work.mock.calls.map(([, scope]) => scope);
    expect(scopes.map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4, 5]);
    expect(new Set(scopes.map(({ key }) => key))).toEqual(new Set([`${it.run.id}:1:pay`]));
    expect((await it.journal(it.run)).at(-1).verdict.hint).toBe(
      "pay may have happened, and attempt 5 was the last. The bank answered 502.",
    );
    expect([await it.outcome(), await it.jobs(), it.first.clock.pending]).toEqual([["parked"], [], 0]);
  });

  test.each([
    ["a plain error", new Error("No."), ["parked"]],
    ["a DeclinedError", new DeclinedError("No."), ["failed", "No."]],
  ])("that is followed by %s", async (_, error, expected) => {
    const it = await started(inTurn(unknown, failing(error)), { retry: { attempts: 2 } });
    await it.first.quiet();
    await it.first.pass(1_000);
    expect(await it.outcome()).toEqual(expected);
    expect(it.run.snapshot.context.declined).toBe(error instanceof DeclinedError);
  });

  test("is what an output that cannot be stored gives, with no second attempt", async () => {
    const work = vi.fn(() => 1n);
    const it = await started(work);
    await it.first.quiet();
    expect([await it.outcome(), work.mock.calls.length]).toEqual([["parked"], 1]);
  });

  test.each([
    ["is reset", (request) => request.socket.resetAndDestroy()],
    ["is closed", (request) => request.socket.destroy()],
    ["ends within the body", (request, response) => response.write("par", () => request.socket.destroy())],
    ["is given up by the effect", (_request, _response, own) => own.abort()],
  ])("is what a request gives whose connection %s", async (_, cut) => {
    const keys = [];
    let own: AbortController;
    const server = createServer((request, response) =>
      keys.push(request.headers["idempotency-key"]) === 1
        ? cut(request, response, own)
        : response.end("paid"),
    );
    await emitted(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    const it = await started(async (_, { key }) => {
      own = new AbortController();
      const options = { method: "POST", headers: { "idempotency-key": key }, signal: own.signal };
      return (await fetch(`http://127.0.0.1:${server.address().port}`, options)).text();
    });
    await it.first.quiet();
    await it.first.pass(1_000);
    expect([await it.outcome(), keys]).toEqual([
      ["paid", "paid"],
      [keys[0], keys[0]],
    ]);
  });

  test("gets another attempt from an operator, under the same key", async () => {
    const work = inTurn(unknown, () => "found");
    const it = await started(work, { retry: { attempts: 1 } });
    await it.first.quiet();
    await hangUp(it.run);
    await unpark(it.run);
    await it.first.quiet();
    expect([await it.outcome(), it.run.snapshot.status, await it.jobs()]).toEqual([
      ["paid", "found"],
      "abandoned",
      [],
    ]);
    expect(work.mock.calls[1][1].key).toBe(work.mock.calls[0][1].key);
  });
});

describe("a failure", () => {
  test.each([
    ["is not retried by default", new Error("Busy"), undefined, 1],
    ["is retried when the policy asks", new Error("Busy"), ({ message }) => message === "Busy", 3],
    ["is not retried when that function throws", new Error("Busy"), () => JSON.parse(""), 1],
    ["is never retried once declined", new DeclinedError("Busy"), () => true, 1],
    ["is retried after a deadlock", Object.assign(new Error("Busy"), { code: "40P01" }), undefined, 3],
  ])("%s, and reaches onError", async (_, error, when, attempts) => {
    const work = vi.fn(failing(error));
    const it = await started(work, { retry: { attempts: 3, when } });
    for (const ms of [0, 1_000, 2_000]) await it.first.quiet().then(() => it.first.pass(ms));
    expect([await it.outcome(), work.mock.calls.length]).toEqual([["failed", "Busy"], attempts]);
  });

  test("is not tried again once its state is left", async () => {
    const work = vi.fn(failing(new Error("Busy")));
    const it = await started(work, { retry: { when: () => true } });
    await it.first.quiet();
    await act(it.run, "LEAVE");
    expect([it.first.clock.pending, await it.jobs()]).toEqual([0, []]);
  });
});

describe("an attempt that passes its time limit", () => {
  test("still counts if it then succeeds", async () => {
    const slow = Promise.withResolvers();
    const work = inTurn(() => slow.promise);
    const it = await started(work);
    await it.first.clock.advance(5_000);
    await stored(it, "retry");
    expect(work.mock.calls[0][1].signal.aborted).toBe(true);
    slow.resolve("slowly");
    await it.first.quiet();
    expect([await it.outcome(), it.first.clock.pending, await it.jobs()]).toEqual([
      ["paid", "slowly"],
      0,
      [],
    ]);
  });

  test("does not count if it then fails, as the next may succeed", async () => {
    const [slow, next] = [Promise.withResolvers(), Promise.withResolvers()];
    const it = await started(
      inTurn(
        () => slow.promise,
        () => next.promise,
      ),
    );
    await it.first.clock.advance(5_000);
    await stored(it, "retry");
    await it.first.clock.advance(1_000);
    slow.reject(new DeclinedError("No."));
    await it.first.clock.advance(0);
    next.resolve("second");
    await it.first.quiet();
    expect(await it.outcome()).toEqual(["paid", "second"]);
  });
});

describe("when a node dies during an effect", () => {
  const never = () => new Promise(() => {});

  test.each([
    [2, ["paid", "again"]],
    [1, ["parked"]],
  ])("and %i attempts are allowed, two nodes that take it up make no more", async (attempts, expected) => {
    const work = inTurn(never, () => "again");
    const it = await started(work, { retry: { attempts } });
    it.first.kill();
    const [{ data, start_after }] = await it.jobs();
    expect(start_after.getTime()).toBeGreaterThan(it.first.clock.now() + 5_000);
    const others = [it.node(), it.node()];
    await Promise.all(others.map((node) => node.recovery.handle(data).then(node.quiet)));
    expect([await it.outcome(), work.mock.calls.length, await it.jobs()]).toEqual([expected, attempts, []]);
  });

  test.each([
    ["asks for it again", { "call.secret_lost": ".idle" }, ["idle", null]],
    ["does not is parked", {}, ["parked"]],
  ])("that holds a secret, a flow that %s", async (_, on, expected) => {
    const it = await started((pin, { open }) => pin && open(pin) && never(), { on });
    const { run } = await it.first.start();
    await act(run, "KEY", { pin: run.secrets.conceal("1234") });
    await vi.waitFor(() => expect(it.run.view.state).toBe("paid"));
    it.first.kill();
    await it.node().recover();
    const { status, state } = await it.stored(run);
    expect(status === "parked" ? [status] : [state, null]).toEqual(expected);
  });
});

test.each(["fails", "hangs"])(
  "a node forgets a run that another took over while its attempt %s",
  async (how) => {
    const [slow, next] = [Promise.withResolvers(), Promise.withResolvers()];
    const it = await started(
      inTurn(
        () => slow.promise,
        () => next.promise,
      ),
    );
    it.release();
    await it.node().recovery.handle((await it.jobs())[0].data);
    await it.run.refresh();
    if (how === "fails") slow.reject(new Error("No."));
    else await it.first.clock.advance(5_000);
    await stored(it, "effect");
    await vi.waitFor(async () => expect(await it.first.remembers(it.run)).toBe(false));
    next.resolve("second");
    await vi.waitFor(async () => expect(await it.outcome()).toEqual(["paid", "second"]));
  },
);

describe.each(Object.keys(ENGINES))("once, on %s,", (engine) => {
  test("does not write again when the answer to its commit is lost", async () => {
    let commits = 0;
    const before = (node) => {
      node.atCommit = (when) => {
        if (when === "after" && ++commits === 2) throw new DatabaseAwayError("Connection lost", true);
      };
    };
    const work = vi.fn((_, { once, attempt }) => once(book(`attempt ${attempt}`)));
    const it = await started(work, { engine, before });
    await it.first.quiet();
    await it.first.pass(1_000);
    const rows = [{ note: "attempt 1" }];
    expect([await it.outcome(), await it.payments(), work.mock.calls.length]).toEqual([
      ["paid", rows],
      rows,
      2,
    ]);
  });

  test("takes back the writes of a failure, and keeps a slow earlier attempt from succeeding after it", async () => {
    const gate = Promise.withResolvers();
    const slow = (_, { once }) => gate.promise.then(() => once(book("slow")));
    const bad = (_, { once }) => once((tx) => book("bad")(tx).then(() => tx.query("select 1 / 0")));
    const it = await started(inTurn(slow, bad), { engine });
    await it.first.clock.advance(5_000);
    await stored(it, "retry");
    await it.first.clock.advance(1_000);
    await stored(it, "effect");
    gate.resolve();
    await it.first.quiet();
    expect([await it.outcome(), await it.payments()]).toEqual([["failed", "division by zero"], []]);
  });
});

describe("once", () => {
  test("makes a second attempt wait for the first, and gives it the first's output", async () => {
    const [inside, gate] = [Promise.withResolvers(), Promise.withResolvers()];
    const work = vi.fn((_, { once, attempt }) =>
      once(async (tx) => {
        inside.resolve();
        await gate.promise;
        return book(`attempt ${attempt}`)(tx);
      }),
    );
    const it = await started(work);
    await inside.promise;
    const other = it.node();
    await other.recovery.handle((await it.jobs())[0].data);
    gate.resolve();
    await Promise.all([it.first.quiet(), other.quiet()]);
    const rows = [{ note: "attempt 1" }];
    expect(await Promise.all(work.mock.results.map(({ value }) => value))).toEqual([rows, rows]);
    expect(await it.payments()).toEqual(rows);
  });

  test("is not reported as failed by an error that comes after its commit", async () => {
    const it = await started(async (_, { once, attempt }) => {
      await once(book("paid"));
      if (attempt === 1) throw new Error("The receipt could not be sent.");
    });
    await it.first.quiet();
    await it.first.pass(1_000);
    expect([await it.outcome(), await it.payments()]).toEqual([["paid", null], [{ note: "paid" }]]);
  });

  test("stores no failure that the policy would retry", async () => {
    const work = (_, { once, attempt }) => once(attempt === 1 ? failing(new Error("Busy")) : book("second"));
    const it = await started(work, { retry: { when: () => true } });
    await it.first.quiet();
    await it.first.pass(1_000);
    expect(await it.payments()).toEqual([{ note: "second" }]);
  });
});

test.each([
  ["ignores it", {}, "abandoned"],
  ["leaves the state", { "call.ended": ".idle" }, "abandoned"],
  ["ends", { "call.ended": ".over" }, "done"],
])("a write is finished after a hang-up, with its retries, when the flow %s", async (_, on, status) => {
  const gate = Promise.withResolvers();
  const work = inTurn(
    () => gate.promise.then(unknown),
    (_, { once }) => once(book("paid")),
  );
  const it = await started(work, { on });
  await hangUp(it.run);
  it.release();
  gate.resolve();
  await it.first.quiet();
  await it.first.pass(1_000);
  expect(work.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([false, false]);
  expect([await it.payments(), it.run.snapshot.status, await it.jobs()]).toEqual([
    [{ note: "paid" }],
    status,
    [],
  ]);
  expect(await it.first.remembers(it.run)).toBe(false);
});
