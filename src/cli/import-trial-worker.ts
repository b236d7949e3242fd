import { parentPort, workerData } from "node:worker_threads";
import { importCode, imports } from "./import-code.ts";
import type { TrialMessage } from "./import-trial.ts";

const tell = (message: TrialMessage): void => parentPort?.postMessage(message);

// The command lives through these too.
process.on("unhandledRejection", () => {});
imports.on("file", (file, stamp) => tell({ file, stamp }));
// What it throws is for the real import to report.
await importCode(workerData as string, "").catch(() => {});
tell("finished");
