import bank from "../../machines/bank/flow.ts";
import { type RunningServer, startServer } from "../../src/server/server.ts";
import { readSettings } from "../../src/server/settings.ts";

export const TOKEN = "token-for-the-console-tests-0123456789";

export async function startBank(env: Record<string, string> = {}): Promise<RunningServer> {
  const settings = readSettings({ PORT: "0", ADMIN_TOKEN: TOKEN, LOG_LEVEL: "silent", ...env });
  return startServer({ flow: bank, settings, storage: {} });
}
