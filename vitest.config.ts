import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    // Generous, because many tests start real processes. Speed is the benchmark's subject.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
