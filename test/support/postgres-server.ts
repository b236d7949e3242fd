import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

function program(name) {
  const folder = process.env.POSTGRES_BIN;
  const path = folder ? join(folder, name) : name;
  if (folder && !existsSync(path)) throw new Error(`POSTGRES_BIN has no ${name} in it.`);
  return path;
}

/** Postgres refuses to run as root. */
function user() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Vitest's global set-up: one real Postgres server on loopback for the whole run. */
export default async function startPostgres(project) {
  const folder = mkdtempSync(join(tmpdir(), "ringfence-postgres-"));
  const options = { ...user(), cwd: folder };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  const data = join(folder, "data");
  try {
    const flags = ["-U", "ringfence", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
    execFileSync(program("initdb"), ["-D", data, ...flags], options);
  } catch (error) {
    throw new Error(`Postgres did not start: ${error.message}. Run the tests with scripts/test.`);
  }
  const port = await freePort();
  const flags = ["-p", String(port), "-h", "127.0.0.1", "-k", "", "-F", "-c", "max_connections=200"];
  const server = spawn(program("postgres"), ["-D", data, ...flags], {
    ...options,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(server, "exit");
  await new Promise((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (text) => {
      log = (log + text).slice(-4_000);
      if (log.includes("ready to accept connections")) resolve();
    });
    exited.then(() => reject(new Error(`Postgres did not start:\n${log}`)), reject);
    AbortSignal.timeout(60_000).onabort = () => reject(new Error(`Postgres did not become ready:\n${log}`));
  });
  project.provide("postgresUrl", `postgres://ringfence@127.0.0.1:${port}`);

  return async () => {
    server.kill("SIGINT");
    await exited;
    rmSync(folder, { recursive: true, force: true });
  };
}
