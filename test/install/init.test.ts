import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { installedFrom } from "../../src/cli/init/own-source.ts";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { ringfence } from "../support/command.ts";
import { scratchFolder } from "../support/scratch.ts";

const GIT_URL = "git+https://git.example/ringfence.git#v1";
const INSTALLED = JSON.stringify({ dependencies: { ringfence: GIT_URL } });

function folderWith(files) {
  const folder = fs.realpathSync(scratchFolder());
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  return folder;
}

const textsIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.lstatSync(join(folder, name)).isFile())
      .map((name) => [name, fs.readFileSync(join(folder, name), "utf8")]),
  );

/** npm is not on its PATH, so nothing can be fetched. */
const init = (cwd, args = ["--no-install"]) => ringfence(["init", ...args], { cwd, env: { PATH: cwd } });

test("a project keeps the source that Ringfence was installed from", async () => {
  const parent = folderWith({ "My Agent!/package.json": INSTALLED });
  const { code, stdout } = await init(parent, ["My Agent!", "--no-install"]);
  const made = textsIn(join(parent, "My Agent!"));

  expect(code).toBe(0);
  expect(stdout).toContain('cd "My Agent!"\n  npm install\n  npm start');
  expect(made[".gitignore"]).toContain(".env\n");
  expect(JSON.parse(made["package.json"])).toMatchObject({
    name: "my-agent",
    private: true,
    type: "module",
    dependencies: { ringfence: GIT_URL, xstate: expect.stringMatching(/^\^5/) },
  });
});

test("a user's files, scripts, versions and layout are kept", async () => {
  const manifest = {
    name: "shop",
    scripts: { start: "node shop.js", test: 'echo "Error: no test specified" && exit 1' },
    devDependencies: { ringfence: GIT_URL, xstate: "5.30.0" },
  };
  const theirs = { "tsconfig.json": "{}", ".gitignore": "out\n", ".env.example": "A=\n", "yarn.lock": "" };
  const text = `\uFEFF${JSON.stringify(manifest, null, "\t").replaceAll("\n", "\r\n")}`;
  const folder = folderWith({ ...theirs, "package.json": text });
  const { code, stdout } = await init(folder, []);
  const made = textsIn(folder);
  const after = JSON.parse(made["package.json"]);

  expect(code).toBe(0);
  expect(made).toMatchObject(theirs);
  expect(made["package.json"]).toMatch(/^\{\r\n\t"name": "shop",\r\n/);
  expect(after).toMatchObject({ ...manifest, scripts: { start: "node shop.js", test: "vitest run" } });
  expect([after.type, after.dependencies?.ringfence]).toEqual([undefined, undefined]);
  expect(stdout).toMatch(/Kept your \.gitignore.*yarn install\n {2}npx ringfence serve \.\/flow\.ts/s);
});

test.each([
  [{ "flow.ts": "mine" }, "already has flow.ts"],
  [{ "test/flow.test.ts": "mine" }, "already has test/flow.test.ts"],
  [{ test: "mine" }, "is a file, where init needs a folder"],
  [{ "package.json": "{ name: 1 }" }, "package.json cannot be used"],
  [{ "package.json": '{ "scripts": [] }' }, "scripts must be an object"],
])("%j is refused, and nothing is changed", async (files, cause) => {
  const before = { "package.json": INSTALLED, ...files };
  const folder = folderWith(before);

  expect(await init(folder)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect(textsIn(folder)).toEqual(before);
});

test("nothing is written through a link that leads nowhere", async () => {
  const folder = folderWith({ "package.json": INSTALLED });
  fs.symlinkSync("elsewhere.ts", join(folder, "flow.ts"));

  expect(await init(folder)).toMatchObject({ code: 2 });
  expect(textsIn(folder)).toEqual({ "package.json": INSTALLED });
});

test("Ringfence's own folder is refused", async () => {
  const { code, stderr } = await init(scratchFolder(), [PACKAGE_ROOT, "--no-install"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Ringfence's own folder")]);
});

test("a failed install says how to go on", async () => {
  const folder = folderWith({ "package.json": INSTALLED });
  const { code, stderr } = await init(folder, []);

  expect([code, stderr]).toEqual([1, expect.stringContaining(`run npm install in ${folder}`)]);
  expect(textsIn(folder)).toHaveProperty(["flow.ts"]);
});

test.each(["^0.1.0", "latest", ""])("npm is not run where it would fetch ringfence@%s", async (ringfence) => {
  const folder = folderWith({ "package.json": JSON.stringify({ dependencies: { ringfence } }) });

  expect(await init(folder, [])).toMatchObject({ code: 0, stdout: expect.stringContaining("not published") });
});

describe("a copy that npx installed elsewhere", () => {
  test.each([
    [GIT_URL, GIT_URL],
    ["github:owner/ringfence", "github:owner/ringfence"],
    ["file:../ringfence.tgz", "file:../../ringfence.tgz"],
    ["file:../deleted.tgz", undefined],
    ["^0.1.0", undefined],
    ["npm:ringfence@0.1.0", undefined],
  ])("from %s gives a project the source %s", (ringfence, source) => {
    const manifest = JSON.stringify({ dependencies: { ringfence } });
    const folder = folderWith({ "cache/package.json": manifest, "ringfence.tgz": "" });

    expect(installedFrom(join(folder, "cache/node_modules/ringfence"), join(folder, "a/b"))).toBe(source);
  });
});
