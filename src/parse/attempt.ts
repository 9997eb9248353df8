import { ChaosGraphError } from "../base/errors.ts";
import { MAX_REFUSALS } from "./limits.ts";

/** Reads each part of a file. A bad part adds its reason to `refused`, and does not cost the good ones. */
export function attemptEach<Part extends { readonly path: string }>(
  parts: Iterable<Part>,
  refused: string[],
  read: (part: Part) => void,
): void {
  for (const part of parts) {
    if (refused.length >= MAX_REFUSALS) {
      refused.push(`${part.path} and what follows were not read. Correct the entries above, then ingest again`);
      return;
    }
    try {
      read(part);
    } catch (error) {
      if (!(error instanceof ChaosGraphError)) throw error;
      refused.push(error.message);
    }
  }
}
