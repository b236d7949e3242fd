import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { isShipped } from "../../src/cli/shipped-flow.ts";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { startServer } from "../../src/server/server.ts";
import { readSettings, SETTING_NAMES } from "../../src/server/settings.ts";
import booking from "../../template/flow.ts";
import { newPostgresUrl } from "../support/databases.ts";

/** What docs/operations.md allows for the hand-over and for running effects. */
const AFTER_DRAIN_SECONDS = 20;

const textOf = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
const dockerfile = textOf("Dockerfile");
const instruction = (name) => new RegExp(`^${name} (.*)$`, "m").exec(dockerfile)[1];
const service = parse(textOf("compose.yaml")).services.ringfence;
const pod = parseAllDocuments(textOf("deploy/kubernetes.yaml"))[0].toJS().spec.template.spec;
const [container] = pod.containers;

const { NODE_ENV: _node, ...imageSettings } = Object.fromEntries(
  instruction("ENV")
    .split(" ")
    .map((it) => it.split("=")),
);
const { PGPASSWORD: _pg, ...composeSettings } = { ...service.environment, ADMIN_TOKEN: "token" };
const podSettings = Object.fromEntries(container.env.map(({ name, value }) => [name, value]));

test.each([
  ["the image", imageSettings, JSON.parse(instruction("CMD")), instruction("EXPOSE")],
  ["compose", composeSettings, service.command, service.ports[0].split(":").at(-1)],
  ["the pod", podSettings, container.args, container.ports[0].containerPort],
])("%s serves a shipped flow on its open port, with settings that exist", (_, settings, args, port) => {
  expect(SETTING_NAMES).toEqual(expect.arrayContaining(Object.keys(settings)));
  expect(readSettings(settings)).toMatchObject({ host: "0.0.0.0", port: Number(port) });
  expect([args[0], isShipped(args[1])]).toEqual(["serve", true]);
});

test.each([
  ["compose", composeSettings, Number.parseInt(service.stop_grace_period, 10)],
  ["the pod", podSettings, pod.terminationGracePeriodSeconds - container.lifecycle.preStop.sleep.seconds],
])("%s is not killed while it drains", (_, settings, seconds) => {
  expect(seconds).toBeGreaterThanOrEqual(readSettings(settings).drainMs / 1000 + AFTER_DRAIN_SECONDS);
});

test("the image is given every file that it copies, and has every part of the package that a server reads", () => {
  const context = textOf(".dockerignore")
    .match(/^!.*/gm)
    .map((it) => it.slice(1));
  const copied = [...dockerfile.matchAll(/^COPY --from=build \/build\/(\S+)/gm)].map(([, path]) => path);
  const { files } = JSON.parse(textOf("package.json"));

  expect(context.filter((path) => !existsSync(join(PACKAGE_ROOT, path)))).toEqual([]);
  expect([...context, "assets", "dist"]).toEqual(expect.arrayContaining(copied));
  expect(files.filter((path) => !copied.includes(path))).toEqual(["docs", "template"]);
});

test("a draining node is unready but healthy, and a stopped one is neither", async () => {
  const settings = readSettings({ PORT: "0", LOG_LEVEL: "silent", DATABASE_URL: await newPostgresUrl() });
  const server = await startServer({ flow: booking, settings });
  onTestFinished(() => server.close());
  const [, ...healthCheck] = JSON.parse(instruction(" {2}CMD"));
  const env = { PORT: new URL(server.url).port };
  const { startupProbe, livenessProbe, readinessProbe } = container;
  const passing = async () => {
    const answers = await Promise.allSettled([
      promisify(execFile)(process.execPath, healthCheck, { env }).then(() => ({ ok: true })),
      ...[startupProbe, livenessProbe, readinessProbe].map((it) => fetch(server.url + it.httpGet.path)),
    ]);
    return answers.map(({ value }) => value?.ok === true);
  };

  expect(await passing()).toEqual([true, true, true, true]);
  await server.drain();
  expect(await passing()).toEqual([true, true, true, false]);
  await server.close();
  expect(await passing()).toEqual([false, false, false, false]);
});
