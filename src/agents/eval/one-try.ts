import { randomUUID } from "node:crypto";
import { messageOf } from "../../core/errors.ts";
import type { Flow } from "../../core/flow.ts";
import type { Decision } from "../../core/input.ts";
import type { ModelSettings, Spend } from "../../core/text-model.ts";
import type { Clock } from "../../host/clock.ts";
import { within } from "../../host/deadline.ts";
import type { Log } from "../../host/log.ts";
import type { Run } from "../../runtime/run.ts";
import { Runtime } from "../../runtime/runtime.ts";
import type { Database } from "../../store/database.ts";
import { usageOfFamily } from "../../store/family-rows.ts";
import { migrate } from "../../store/migrate.ts";
import { costOf, type Usage } from "../../store/usage-totals.ts";
import { Chat } from "../chat/chat.ts";
import { Caller } from "./caller.ts";
import type { Goal } from "./goals.ts";
import { missesOf, overstepped, type Played, playedIn } from "./judge.ts";
import { withStubs } from "./stubs.ts";

/** For effects that go on after the hang-up. */
const SETTLE_MS = 10_000;

export interface Stage {
  flow: Flow;
  models: { agent: ModelSettings; caller: ModelSettings };
  /** An empty one, which is closed after the try. */
  newDatabase(): Promise<Database>;
  clock: Clock;
  log: Log;
}

export interface Try extends Played {
  /** `error`: a model could not be asked before the goal was met or lost, so the try says nothing about it. */
  result: "passed" | "failed" | "error";
  reasons: string[];
  transcript: { from: "caller" | "agent"; text: string }[];
  usage: { agent: Usage[]; caller: Usage[] };
}

interface Scene {
  goal: Goal;
  chat: Chat;
  caller: Caller;
  /** What the agent has said since it was last asked for. */
  heard(): string;
  dollars(): Promise<number>;
  stop: AbortSignal;
}

function usageOf({ micros, ...tokens }: Spend): Usage {
  return { responses: 1, ...tokens, micros: micros ?? 0, unpriced: micros === null ? 1 : 0 };
}

async function decide(run: Run, decision: Decision, digest: string): Promise<void> {
  const id = randomUUID();
  const envelope = { id, source: "operator", reason: "The goal says so.", correlationId: id } as const;
  await run.record({ kind: "decision", decision, digest, operator: "eval", note: "", ...envelope });
}

/** Gives the limit that ended it, if one did. */
async function converse({ goal, chat, caller, heard, dollars, stop }: Scene): Promise<string | undefined> {
  const { operator, limits } = goal;
  for (let turns = 0, decided = ""; ; ) {
    await chat.paused();
    const { run } = chat;
    if (!run || chat.endCause) return undefined;
    const { approval } = run.snapshot;
    if (operator && approval?.decisions.includes(operator) && approval.digest !== decided) {
      decided = approval.digest;
      await decide(run, operator, approval.digest);
    } else if (!chat.listening) {
      // Nobody is going to answer.
      if (approval) return undefined;
      await chat.changed();
    } else {
      if ((await dollars()) >= limits.dollars) return `It reached the limit of $${limits.dollars}.`;
      const { say, hangUp } = await caller.answer(heard(), stop);
      if (say.trim()) {
        if (++turns > limits.turns) return `It passed the limit of ${limits.turns} turns.`;
        chat.type(say);
      }
      if (hangUp) return chat.paused().then(() => undefined);
    }
  }
}

/** Plays a goal once, in a database of its own. */
export async function playOnce(goal: Goal, stage: Stage): Promise<Try> {
  const { models, clock, log } = stage;
  const flow = withStubs(stage.flow, goal.effects);
  await using parts = new AsyncDisposableStack();
  const db = parts.adopt(await stage.newDatabase(), (it) => it.close());
  await migrate(db, flow);
  const runtime = parts.adopt(await Runtime.open(db, [flow], clock, log), (it) => it.close());
  runtime.services.models = models.agent;

  const transcript: Try["transcript"] = [];
  const unheard: string[] = [];
  const caller = new Caller(goal.caller, models.caller, clock);
  const chat = new Chat({
    flow,
    runtime,
    models: models.agent,
    from: goal.from,
    transfer: goal.transfer,
    onEvent(event) {
      if (event.type !== "transcript") return;
      transcript.push({ from: event.from, text: event.text });
      if (event.from === "agent") unheard.push(event.text);
    },
  });
  const usage = async (): Promise<Try["usage"]> => {
    await runtime.services.usage.stored();
    return {
      agent: chat.run ? await usageOfFamily(db, chat.run.id) : [],
      caller: caller.spends.map(usageOf),
    };
  };
  const timeUp = new AbortController();
  const cancel = clock.after(goal.limits.seconds * 1_000, () => {
    timeUp.abort();
    void chat.hangUp();
  });
  let error: string | undefined;
  const limit = await converse({
    goal,
    chat,
    caller,
    heard: () => unheard.splice(0).join("\n"),
    dollars: async () => costOf(Object.values(await usage()).flat()).dollars,
    stop: timeUp.signal,
  }).catch((thrown: unknown) => {
    if (!timeUp.signal.aborted) error = `The caller: ${messageOf(thrown)}`;
  });
  cancel();
  await chat.hangUp();
  await within(clock, SETTLE_MS, runtime.idle());

  const { run, failure, endCause } = chat;
  if (!run) throw new Error("The chat did not start. The log above has the cause.");
  if (failure) error = `The agent: ${failure}`;
  const played = playedIn(await run.journal());
  const misses = [
    limit,
    timeUp.signal.aborted && `It passed the limit of ${goal.limits.seconds} s.`,
    run.snapshot.status === "parked" && "Its run was parked.",
    endCause === "server_error" && "Its call broke down.",
    ...missesOf(goal, played),
  ].filter((it) => typeof it === "string");
  const spoke = transcript.some(({ from }) => from === "caller");
  if (!spoke && misses.length === 0 && caller.spends.length > 0)
    error ??= "The caller: It hung up without a word.";
  const lost = overstepped(goal, played) || run.snapshot.status === "parked";
  const result = error && !lost ? "error" : misses.length > 0 ? "failed" : "passed";
  const reasons = result === "error" ? [error as string] : misses;
  return { result, reasons, ...played, transcript, usage: await usage() };
}
