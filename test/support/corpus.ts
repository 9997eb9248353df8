import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describeUnless } from "./needs.ts";

// These folders are kept beside the project, not in it.

/** Other people's real files. */
export const CORPUS = fileURLToPath(new URL("../../../shared/corpus", import.meta.url));
/** Small files that are easy to misread, each with its right reading. */
export const CASES = fileURLToPath(new URL("../../../shared/cases", import.meta.url));

export function describeCorpus(name: string, suite: () => void) {
  describeUnless(!existsSync(CORPUS) && "../shared/corpus is absent.", name, suite);
}

export function describeCases(name: string, suite: () => void) {
  describeUnless(!existsSync(CASES) && "../shared/cases is absent.", name, suite);
}
