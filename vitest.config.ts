import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { noSkips } from "./test/support/no-skips.ts";
import { testSets } from "./test/support/sets.ts";

const { e2e, integration, quick } = testSets(fileURLToPath(new URL(".", import.meta.url)));
const BUILD = "test/support/build.ts";

export default defineConfig({
  test: {
    // Some test is always waiting for a lock, a time limit or the disk, and the extra worker takes its core meanwhile.
    maxWorkers: availableParallelism() + 1,
    // Loading DuckDB and the source costs more than most files' tests, so a worker keeps them for its next file.
    isolate: false,
    // What is built runs as it is, without Vite transforming it first.
    server: { deps: { external: [/\/dist\//] } },
    setupFiles: "test/support/restore.ts",
    // .ci/run sets this. `CI` would not do, since every CI system sets it.
    ...(process.env.CHAOSGRAPH_TEST_NO_SKIPS && { reporters: ["default", noSkips] }),
    // Generous, because many tests start real processes. Speed is the benchmark's subject.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The sets start in the order of their names, which puts the longest files first.
    projects: [
      { extends: true, test: { name: "e2e", include: e2e, globalSetup: BUILD } },
      { extends: true, test: { name: "integration", include: integration, globalSetup: BUILD } },
      { extends: true, test: { name: "quick", include: quick, setupFiles: "test/support/start-nothing.ts" } },
    ],
  },
});
