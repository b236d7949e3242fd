import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../../src/host/package-files.ts";
import { blocksOf } from "./manual.ts";

const HOLE = /^ *\/\/ EXAMPLE$/m;

/** A folder outside the repository in which examples find the package, and the shipped flows as `../machines`. */
export function newWorkspace() {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "ringfence-docs-")));
  for (const name of ["node_modules", "machines"]) fs.symlinkSync(join(PACKAGE_ROOT, name), join(root, name));
  fs.writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  return root;
}

function fixturesOf(page) {
  const folder = join(import.meta.dirname, "pages", page.name);
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  // A fixture reaches test/ by a relative path, which its copy could not follow.
  const read = (name) =>
    fs.readFileSync(join(folder, name), "utf8").replaceAll('"../../../', `"${PACKAGE_ROOT}/test/`);
  return new Map(names.map((name) => [name, read(name)]));
}

/** By name, the text of each file that the page's examples and fixtures make. */
export function filesOf(page) {
  const files = fixturesOf(page);
  for (const { place, marks, code } of blocksOf(page, "file", "fragment")) {
    if (marks.file) {
      if (files.has(marks.file)) throw new Error(`${place}: the page already has a ${marks.file}.`);
      files.set(marks.file, `${code}\n`);
      continue;
    }
    for (const fragment of code.split(/^(?=\/\/ In )/m)) {
      const text = files.get(marks.in) ?? "";
      if (!HOLE.test(text))
        throw new Error(`${place}: test/docs/pages/${page.name}/${marks.in} has no // EXAMPLE line left.`);
      files.set(
        marks.in,
        text.replace(HOLE, () => fragment),
      );
    }
  }
  for (const [name, text] of files)
    if (HOLE.test(text)) throw new Error(`${page.path} leaves an // EXAMPLE line of ${name} unfilled.`);
  return files;
}

export function writeFiles(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of files) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Under the repository's own strict options. Those in test/support, which has no annotations, are left out. */
export function typeErrors(root, files) {
  const config = {
    extends: join(PACKAGE_ROOT, "tsconfig.json"),
    compilerOptions: { rewriteRelativeImportExtensions: false, allowImportingTsExtensions: true },
    include: [join(PACKAGE_ROOT, "src/**/*.d.ts")],
    files,
  };
  fs.writeFileSync(join(root, "tsconfig.json"), JSON.stringify(config));
  const tsc = join(PACKAGE_ROOT, "node_modules/.bin/tsc");
  const { stdout, stderr, status, error } = spawnSync(tsc, ["-p", "."], {
    cwd: root,
    encoding: "utf8",
    timeout: 150_000,
  });
  if (error || (status !== 0 && !stdout)) throw error ?? new Error(stderr);
  return stdout.split(/\n(?=\S)/).filter((it) => it.trim() && !/^\S*\/test\/support\//.test(it));
}
