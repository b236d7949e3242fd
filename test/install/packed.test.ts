import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { SimulatedTwilio } from "ringfence/testing";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { systemClock } from "../../src/host/clock.ts";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { SETTING_NAMES } from "../../src/server/settings.ts";
import { LocalSpeech } from "../../src/voice/local/speech/local-speech.ts";
import { TOKEN } from "../console/bank-server.ts";
import { eventually } from "../console/console-page.ts";
import { newPostgresUrl } from "../support/databases.ts";

// npm fetches the package's dependencies from its registry, as it would for a user.
const INSTALL_LIMIT_MS = 600_000;
vi.setConfig({ testTimeout: 180_000 });

const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ringfence-packed-")));
const [clone, project] = [join(root, "clone"), join(root, "my agent")];
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

/** This machine's, for npm's sake, less what would reach Ringfence or lend the project our own tools. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !SETTING_NAMES.includes(name) && !/^(VITEST|NODE_(ENV|PATH)$)/.test(name),
    ),
  ),
  PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, ""),
  NO_COLOR: "1",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};

/** Rejects, with what it printed, unless the command exits with 0. */
async function run([program, ...args], cwd = project, more = {}) {
  const options = { cwd, env: { ...env, ...more }, timeout: INSTALL_LIMIT_MS };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** From a copy, as other tests are reading this folder's assets. The schemas are slow to make, and so are kept. */
async function pack() {
  const ignored = /^(\.git|\.tools|\.data|\.env|node_modules|dist|assets|coverage|.*\.tgz)$/;
  for (const name of [...fs.readdirSync(PACKAGE_ROOT).filter((it) => !ignored.test(it)), "assets/schemas"])
    fs.cpSync(join(PACKAGE_ROOT, name), join(clone, name), { recursive: true });
  fs.symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(clone, "node_modules"));
  // As npm runs it for a git URL. `prepack` runs the same build, but may first reinstall node_modules.
  await run(["node", "scripts/prepare.js"], clone, { INIT_CWD: root });
  const tarball = await run(["npm", "pack", "--ignore-scripts", "--silent"], clone);
  return join(clone, tarball.trim());
}

beforeAll(async () => {
  const tarball = await pack();
  fs.mkdirSync(project);
  await run(["npm", "install", "--prefix", ".", tarball]);
  await run(["npx", "--no", "ringfence", "init"]);
  fs.copyFileSync(join(import.meta.dirname, "app.ts"), join(project, "app.ts"));
}, INSTALL_LIMIT_MS);

/** Runs a server in the project until it prints its address. */
async function serving(args, settings) {
  const child = spawn(process.execPath, args, { cwd: project, env: { ...env, ...settings } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  let printed = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        printed += text;
        const found = /(http:\/\/127\.0\.0\.1:\d+\S*)\/\s/.exec(printed);
        if (found) resolve(found[1]);
      });
    exited.then(() => reject(new Error(`The server exited:\n${printed}`)), reject);
  });
  return { url, stop: async () => child.kill("SIGTERM") && (await exited)[0] };
}

test("the project depends on the tarball, which has no sources or tests", () => {
  const { dependencies } = JSON.parse(fs.readFileSync(join(project, "package.json"), "utf8"));
  const shipped = fs.readdirSync(join(project, "node_modules/ringfence"));

  expect(dependencies.ringfence).toMatch(/^file:\.\.\/clone\/ringfence-.*\.tgz$/);
  expect(shipped.filter((name) => /^(src|test|scripts|\..*)$/.test(name))).toEqual([]);
});

test("its test passes", async () => {
  expect(await run(["npm", "test"])).toMatch(/Tests +3 passed/);
});

test("its types hold, and catch a misspelt state", async () => {
  const [flow, misspelt] = [join(project, "flow.ts"), join(project, "misspelt.ts")];
  fs.writeFileSync(misspelt, fs.readFileSync(flow, "utf8").replace('onDone: "booked"', 'onDone: "bookd"'));
  onTestFinished(() => fs.rmSync(misspelt));
  const printed = await run(["npm", "run", "typecheck"]).catch(({ message }) => message);

  expect(new Set(printed.match(/^\S+(?=\(\d+,\d+\): error)/gm))).toEqual(new Set(["misspelt.ts"]));
  expect(printed).toContain("bookd");
});

test("check finds its flow sound, and a shipped one that is data", async () => {
  expect(await run(["npm", "run", "check"])).toMatch(/booking.*sound/s);
  expect(await run(["npx", "--no", "ringfence", "check", "survey"])).toMatch(/survey.*sound/s);
});

test("call books a table by voice, on the embedded database", async () => {
  const turns = ["--say", "four", "--say", "yes", "--json"];
  const { state, transcript } = JSON.parse(await run(["npm", "run", "--silent", "call", "--", ...turns]));

  expect(state).toBe("booked");
  expect(transcript.map(({ text }) => text)).toContain("A table for 4, tonight. Shall I book it?");
});

async function expectConsole(url) {
  const page = await (await fetch(`${url}/`)).text();
  const files = [...page.matchAll(/(?:src|href)="(\.\/static\/[^"]+)"/g)].map(([, path]) => `${url}/${path}`);
  const types = await Promise.all(files.map(async (it) => (await fetch(it)).headers.get("content-type")));
  expect(types.join()).toMatch(/javascript.*css/);
}

async function expectToHearFour(url, twilio, publicUrl) {
  const speech = new LocalSpeech(systemClock);
  onTestFinished(() => speech.close());
  const headers = { authorization: `Bearer ${TOKEN}` };
  const newest = async () => (await (await fetch(`${url}/api/runs`, { headers })).json()).runs[0];
  const words = await speech.synthesise("four");
  const phone = await twilio.dial({ serverUrl: url, publicUrl });
  await phone.until(() => phone.playedMs > 2_000, "the greeting");
  await phone.speak(words);
  await eventually(newest).toMatchObject({ flow: "booking", state: "confirming" });
  await phone.hangUp();
  expect(twilio.violations).toEqual([]);
}

test.each([
  ["serve", ["node_modules/.bin/ringfence", "serve", "./flow.ts"], "https://voice.example"],
  ["an app that mounts it", ["app.ts"], "https://shop.example/voice"],
])("%s has the console, hears a caller, and stops on SIGTERM", async (_, args, PUBLIC_URL) => {
  const twilio = await SimulatedTwilio.start();
  onTestFinished(() => twilio.close());
  const settings = { PORT: "0", PUBLIC_URL, ADMIN_TOKEN: TOKEN, DATABASE_URL: await newPostgresUrl() };
  const { url, stop } = await serving(args, { ...settings, ...twilio.settings });

  await expectConsole(url);
  await expectToHearFour(url, twilio, PUBLIC_URL);
  expect(await stop()).toBe(0);
});
