import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Tests start compilers, drivers and servers, which a busy machine slows many times over.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
