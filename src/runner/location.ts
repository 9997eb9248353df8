import { ChaosGraphError, codeOf } from "../base/errors.ts";
import { unreadable } from "../ingest/files.ts";

/** Where a run takes place. */
export interface RunLocation {
  /** The working directory of its steps. */
  readonly folder: string;
  /** The absolute form of a path. Throws if the run may not use it. */
  readonly permit: (path: string) => string;
}

/** Does `work`, and puts `place`, such as a file or a step, before the message of an expected failure. */
export function prefixErrors<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ChaosGraphError) && !codeOf(error)) throw error;
    throw new ChaosGraphError(`${place}: ${unreadable(error)}`);
  }
}
