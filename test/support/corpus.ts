import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, it } from "vitest";

/** Other people's real files. They are kept beside the project, not in it. */
export const CORPUS = fileURLToPath(new URL("../../../shared/corpus", import.meta.url));

export function describeCorpus(name: string, suite: () => void) {
  if (existsSync(CORPUS)) {
    describe(name, suite);
  } else {
    console.warn(`Skipping "${name}": ../shared/corpus is absent.`);
    it.skip(name);
  }
}
