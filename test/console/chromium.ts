import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

export function launchChromium(args: string[] = []): Promise<Browser> {
  return chromium.launch({ executablePath: findChromium(), args: [...OFFLINE, "--disable-gpu", ...args] });
}

function findChromium(): string {
  const { CHROMIUM, PATH = "" } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = (CHROMIUM ? [CHROMIUM] : onPath).find((path) => existsSync(path));
  if (found) return found;
  const problem = CHROMIUM
    ? `CHROMIUM is ${CHROMIUM}, which does not exist`
    : `None of ${NAMES.join(", ")} is on PATH`;
  throw new Error(`${problem}. Install Chromium, or set CHROMIUM to the path of its executable.`);
}
