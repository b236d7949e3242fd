import { getHeapCodeStatistics } from "node:v8";
import { median } from "../statistics.ts";

export const BRIDGES = ["ringfence", "sdk", "relay"] as const;
export type BridgeName = (typeof BRIDGES)[number];

/** It is only signed and compared. Nothing connects to it. */
export const PUBLIC_URL = "https://bench.invalid";
export const TWILIO = { accountSid: `AC${"0".repeat(32)}`, authToken: "bench" };
export const API_KEY = "bench";
/** The silence that ends a turn. */
export const PAUSE_MS = 600;

export const BARE_TABLE = "create table if not exists bare_commits (n integer)";
export const BARE_COMMIT = "insert into bare_commits values (1)";

export const PERSONA = "You answer the phone for a help desk. Be brief and patient.";
export const INSTRUCTIONS = {
  first: "Answer questions about orders.",
  second: "Answer questions about bills.",
};

/** What a bridge's process is started with. */
export interface BridgeOrder {
  modelUrl: string;
  databaseUrl: string;
  /** How many times faster than real time its clock runs. */
  speed: number;
  /** Ringfence is to use its local engine, and no model. */
  local: boolean;
  /** The SDK's bridge is to make one bare commit in each action. */
  commits: boolean;
}

export interface Usage {
  cpuMs: number;
  /** The heap and the buffers outside it. After a collection it leaves out compiled code, which calls share. */
  liveBytes: number;
  residentBytes: number;
  /** The median of the steps' writes since the last report. */
  stepCommitMs: number | undefined;
}

/** In a bridge's process. */
export function order(): BridgeOrder {
  return JSON.parse(process.argv[2] ?? "") as BridgeOrder;
}

function codeBytes(): number {
  const { code_and_metadata_size, bytecode_and_metadata_size } = getHeapCodeStatistics();
  return code_and_metadata_size + bytecode_and_metadata_size;
}

/** In a bridge's process: says where it listens, and then reports its usage whenever it is asked. */
export function announce(url: string, stepCommits: number[] = []): void {
  process.on("disconnect", () => process.exit());
  process.on("message", (asked) => {
    const stepCommitMs = stepCommits.length > 0 ? median(stepCommits.splice(0)) : undefined;
    // The second pass frees the buffers of what the first has collected.
    if (asked === "collect") for (let pass = 0; pass < 2; pass++) globalThis.gc?.();
    const [{ user, system }, { heapUsed, external, rss }] = [process.cpuUsage(), process.memoryUsage()];
    const usage: Usage = {
      cpuMs: (user + system) / 1000,
      liveBytes: heapUsed + external - (asked === "collect" ? codeBytes() : 0),
      residentBytes: rss,
      stepCommitMs,
    };
    process.send?.(usage);
  });
  process.send?.(url);
}
