import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the page works under any path prefix.
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../../dist/dashboard",
    emptyOutDir: true,
    // The page's policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The bundle holds other people's libraries, whose notices must go with it.
    license: { fileName: "LICENSES.md" },
    // The first with light-dark(), which cannot be rewritten for older ones while Mantine sets the scheme.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // The libraries' "use client" means nothing without server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false, pluginTimings: false } },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
  },
});
