import { describe, it } from "vitest";

/**
 * A suite that needs something which a machine may lack. `lack` is false, or a sentence that says what is missing:
 * then the suite is skipped, and says so. no-skips.ts makes that a failure in .ci/run.
 */
export function describeUnless(lack: string | false, name: string, suite: () => void) {
  if (lack) {
    process.stderr.write(`Skipping "${name}". ${lack}\n`);
    it.skip(`${name}: ${lack}`);
  } else {
    describe(name, suite);
  }
}
