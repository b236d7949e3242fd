import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  // The server may be mounted under any path.
  base: "./",
  publicDir: false,
  envDir: false,
  worker: { format: "es" },
  build: {
    outDir: "../../assets/console",
    emptyOutDir: true,
    assetsDir: "static",
    // The server's content security policy refuses data: scripts.
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    // The libraries mark their modules for React's server components, which this page has none of.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
