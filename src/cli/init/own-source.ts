import { constants, copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { MODULE_EXTENSION, PACKAGE_ROOT } from "../../host/package-files.ts";
import { UsageError } from "../usage-error.ts";
import { dependencyIn, readManifest } from "./manifest.ts";
import { npm } from "./npm.ts";

const ADDRESS = /^(git(\+\w+)?|github|gitlab|bitbucket|https?):/;

/** Whether npm takes a dependency's source for a version or a tag. */
export function isFromRegistry(source: string): boolean {
  return /^npm:ringfence(@|$)/.test(source) || !/[:/]|\.tgz$/.test(source);
}

/**
 * The tarball or git URL from which npm or npx installed the copy in `root`, as the project in `folder` must
 * write it. Never a version, as that would fetch whatever has the name on the registry.
 */
export function installedFrom(root: string, folder: string): string | undefined {
  if (basename(dirname(root)) !== "node_modules") return undefined;
  const owner = dirname(dirname(root));
  const source = dependencyIn(readManifest(owner)?.manifest, basename(root)) ?? "";
  if (ADDRESS.test(source)) return source;
  const path = source.startsWith("file:") && resolve(owner, source.slice("file:".length));
  return path && existsSync(path) ? `file:${relative(folder, path).replaceAll("\\", "/")}` : undefined;
}

/** For a clone, or a copy whose source is not known. */
export function packInto(folder: string): string {
  using parts = new DisposableStack();
  const scratch = parts.adopt(mkdtempSync(join(tmpdir(), "ringfence-")), (it) =>
    rmSync(it, { recursive: true }),
  );
  console.error("Packing this copy of Ringfence for the project ...");
  const built = MODULE_EXTENSION === ".js" ? ["--ignore-scripts"] : [];
  npm(["pack", "--loglevel=error", ...built], PACKAGE_ROOT, { npm_config_pack_destination: scratch });
  const [tarball = ""] = readdirSync(scratch);
  const path = join(folder, "vendor", tarball);
  if (existsSync(path))
    throw new UsageError(`${path} exists already. Move it away, or install it and run init again.`);
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(join(scratch, tarball), path, constants.COPYFILE_EXCL);
  return `file:vendor/${tarball}`;
}
