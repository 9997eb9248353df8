import type { Reporter } from "vitest/node";

/** Fails a run in which any test was skipped, however it came to be. */
export const noSkips: Reporter = {
  onTestRunEnd(files) {
    const skipped = files.flatMap((file) => [...file.children.allTests("skipped")]);
    if (skipped.length === 0) return;
    console.error("CHAOSGRAPH_TEST_NO_SKIPS is set, and these tests did not run:");
    for (const test of skipped) console.error(`  ${test.module.relativeModuleId}: ${test.fullName}`);
    process.exitCode = 1;
  },
};
