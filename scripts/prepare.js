// npm's `prepare`, the only script that it runs before it packs a git dependency. It also runs it after every
// install in a clone and after `prepack`, where there is nothing to do.
// Plain JavaScript, so that an older Node can run it and say what is wrong.
import { realpathSync } from "node:fs";
import { sep } from "node:path";

const folder = (path) => realpathSync(path) + sep;
const runInClone = folder(process.env.INIT_CWD ?? ".").startsWith(folder("."));

if (!runInClone) {
  if (Number(process.versions.node.split(".")[0]) < 24) {
    console.error(`ringfence: Node 24 or newer is needed to build it, and this is ${process.version}.`);
    process.exit(1);
  }
  process.argv.push("--package");
  await import("./make.ts");
}
