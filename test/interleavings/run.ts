import { Calls } from "../../src/call/calls.ts";
import { Directory } from "../../src/call/directory.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { realtimeModel } from "../../src/voice/openai/realtime-model.ts";
import { stubbedBank } from "./bank.ts";
import { actOut } from "./caller.ts";
import { fallbackModel } from "./fallback.ts";
import { OpenAi } from "./openai.ts";
import { Phone } from "./phone.ts";
import { Sounds } from "./sound.ts";
import { stubbedSpeaker } from "./speakers.ts";
import { memoryStore } from "./store.ts";
import { World } from "./world.ts";

const LONGEST_RUN_MS = 20 * 60_000;
const SETTINGS = {
  apiKey: "key",
  realtimeUrl: "ws://127.0.0.1/v1/realtime",
  realtimeModel: "gpt-realtime-2.1",
  earlyReplies: true,
  transcriptionModel: "gpt-transcribe",
  voice: "marin",
};

function keptLog(world, lines) {
  const write = (level) => (fields, message) => {
    lines.push(JSON.stringify([fields, message]));
    if (level === "warn" || level === "error") world.note("log", `${message} ${fields.error ?? ""}`);
  };
  const log = Object.fromEntries(["debug", "info", "warn", "error"].map((level) => [level, write(level)]));
  return Object.assign(log, { child: () => log });
}

/** Runs one call to its end, and until the stand-ins have finished their work. Gives all that was recorded. */
export async function runScenario(scenario) {
  const world = new World(scenario);
  const { clock } = world;
  const sounds = new Sounds();
  const [logged, events, transfers, models, rejections] = [[], [], [], [], []];
  const log = keptLog(world, logged);
  const flow = stubbedBank(world, scenario, transfers);
  const { stored, methods } = memoryStore(world);
  const runtime = new Runtime([flow], { db: {}, store: methods, queue: {}, node: "only", clock, log });
  const speaker = stubbedSpeaker(world, sounds, log);
  const openai = new OpenAi(world, sounds, models);
  const voices = [
    realtimeModel(SETTINGS, clock, log, openai.connect),
    fallbackModel(world, sounds, speaker, models),
  ];
  const calls = new Calls({ runtime, models: voices, speaker, clock, log }, new Directory([{ flow }]), 1);
  calls.on("event", (event) => {
    events.push(event);
    if (event.type === "activity" || event.type === "ended")
      world.note("call", event.activity ?? `ended: ${event.cause}`);
  });
  const phone = new Phone(world, sounds, scenario, calls);

  const onRejection = (error) => rejections.push(error?.stack ?? String(error));
  process.on("unhandledRejection", onRejection);
  let finished = false;
  try {
    phone.connect();
    void actOut(scenario, { world, phone, openai, calls, events });
    void calls.finished().then(() => {
      finished = true;
    });
    await world.runUntil(() => finished && !world.standInsBusy, LONGEST_RUN_MS);
  } finally {
    process.off("unhandledRejection", onRejection);
  }
  const { violations } = openai;
  return {
    scenario,
    world,
    flow,
    phone,
    calls,
    stored,
    models,
    transfers,
    events,
    logged,
    rejections,
    violations,
    finished,
  };
}

export function timelineOf({ world, phone }) {
  const heard = phone.earpiece.played.map(({ text, start, end, cut }) => ({
    at: start,
    who: "AGENT",
    text: `"${text}" until ${end}${cut ? ", cut off" : ""}`,
  }));
  return [...world.timeline, ...heard]
    .sort((a, b) => a.at - b.at)
    .map(({ at, who, text }) => `${String(at).padStart(7)}  ${who.padEnd(9)} ${text}`)
    .join("\n");
}
