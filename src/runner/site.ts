import { ChaosGraphError, codeOf } from "../base/errors.ts";
import { unreadable } from "../ingest/files.ts";

/** Where a run takes place. */
export interface Site {
  /** The working directory of its steps. */
  readonly folder: string;
  /** The absolute form of a path. Throws if the run may not use it. */
  readonly permit: (path: string) => string;
}

/** Says where an expected failure arose, such as in which file or step. */
export function at<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ChaosGraphError) && !codeOf(error)) throw error;
    throw new ChaosGraphError(`${place}: ${unreadable(error)}`);
  }
}
