import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { DeadlineError } from "../../src/host/deadline.ts";
import { WorkerQueue } from "../../src/host/worker-queue.ts";
import { FakeClock } from "../../src/testing/fake-clock.ts";

const file = new URL("scripted-worker.ts", import.meta.url);
const LIMITS = { what: "The work", mostWaiting: 2, waitMs: 1000, workMs: 5000 };

function start(): { clock: FakeClock; queue: WorkerQueue<string, string> } {
  const clock = new FakeClock();
  const queue = new WorkerQueue<string, string>(clock, { ...LIMITS, file });
  onTestFinished(() => queue.close());
  return { clock, queue };
}

const failureOf = (work: Promise<unknown>): Promise<unknown> => work.catch((error: unknown) => error);

test("each request gets its own answer, and leaves no timer behind", async () => {
  const { clock, queue } = start();
  expect(await Promise.all(["a", "b", "c"].map((word) => queue.run(word)))).toEqual(["A", "B", "C"]);
  expect(clock.pending).toBe(0);
});

test.each(["exit", "throw"])("when the worker is made to %s, only that request fails", async (fault) => {
  const { queue } = start();
  const [failed, next] = await Promise.all([failureOf(queue.run(fault)), queue.run("next")]);
  expect(String(failed)).toMatch(/The work failed/);
  expect(next).toBe("NEXT");
});

test("behind a stuck worker, requests are refused or time out, and then it is replaced", async () => {
  const { clock, queue } = start();
  const [stuck, ...waiting] = ["hang", "a", "b"].map((word) => failureOf(queue.run(word)));
  await expect(queue.run("c")).rejects.toThrow(/overloaded/);
  await clock.advance(LIMITS.waitMs);
  for (const request of waiting) expect(await request).toBeInstanceOf(DeadlineError);
  await clock.advance(LIMITS.workMs);
  expect(await stuck).toBeInstanceOf(DeadlineError);
  expect(await queue.run("d")).toBe("D");
});

test("closing fails what is open and what comes later", async () => {
  const { clock, queue } = start();
  const open = ["hang", "a"].map((word) => failureOf(queue.run(word)));
  await queue.close();
  for (const request of [...open, failureOf(queue.run("b"))]) expect(String(await request)).toMatch(/closed/);
  expect(clock.pending).toBe(0);
});

test("an idle worker lets the process end, and what it prints stays off stdout", async () => {
  const source = (path: string): string => JSON.stringify(new URL(`../../src/${path}`, import.meta.url));
  const script = `
    import { systemClock } from ${source("host/clock.ts")};
    import { WorkerQueue } from ${source("host/worker-queue.ts")};
    const options = { what: "Work", mostWaiting: 1, waitMs: 60000, workMs: 60000 };
    const queue = new WorkerQueue(systemClock, { ...options, file: new URL(${JSON.stringify(file)}) });
    console.log(await queue.run("print"));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script]);
  expect(stdout).toBe("PRINT\n");
});
