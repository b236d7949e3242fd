import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^ringfence$/, replacement: source("src/index.ts") },
      { find: /^ringfence\/agents$/, replacement: source("src/agents/index.ts") },
      { find: /^ringfence\/server$/, replacement: source("src/server/index.ts") },
      { find: /^ringfence\/testing$/, replacement: source("src/testing/index.ts") },
    ],
  },
  test: {
    include: ["test/**/*.test.ts", "template/test/*.test.ts"],
    // test/docs/examples.test.ts runs these beside the examples that they need.
    exclude: ["test/docs/pages/**"],
    globalSetup: ["test/support/postgres-server.ts"],
    // These bound a hang. No test asserts on speed.
    testTimeout: 60_000,
    hookTimeout: 120_000,
    env: { MASTRA_TELEMETRY_DISABLED: "1", MASTRA_OFFLINE: "1", OPENAI_AGENTS_DISABLE_TRACING: "1" },
  },
});
