import { assemble, type Started } from "./assemble.ts";
import { listen } from "./listen.ts";
import type { ServerOptions } from "./options.ts";
import type { Routes } from "./routes.ts";

export type { ServerOptions };

export interface RunningServer extends Started, Pick<Routes, "checkDial"> {
  url: string;
  /** Hangs up on live calls, and lets running effects finish. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { host, port } = options.settings;
  await using parts = new AsyncDisposableStack();
  const { app, checkDial, start } = await assemble(options, parts);
  const { url } = parts.adopt(await listen(app, host, port), (it) => it.close());
  const started = await start();
  const running = parts.move();
  return { ...started, url, checkDial, close: () => running.disposeAsync() };
}
