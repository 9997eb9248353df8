import { afterAll, onTestFinished } from "vitest";

type CleanUp = () => unknown;

/** Set while `madeOnce` is making something. */
let deferred: CleanUp[] | undefined;

/** Runs `cleanUp` when the test ends or, inside `madeOnce`, when the tests that share its result have ended. */
export function whenDone(cleanUp: CleanUp) {
  if (deferred) deferred.push(cleanUp);
  else onTestFinished(async () => void (await cleanUp()));
}

/**
 * A store or a server for the tests of a file that only read it. The first to ask makes it, and must do nothing else
 * meanwhile. Call this at the top of the test file.
 */
export function madeOnce<T>(make: () => Promise<T>): () => Promise<T> {
  const cleanUps: CleanUp[] = [];
  let made: Promise<T> | undefined;
  afterAll(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });
  async function makeToKeep() {
    const outer = deferred;
    deferred = cleanUps;
    try {
      return await make();
    } finally {
      deferred = outer;
    }
  }
  return () => (made ??= makeToKeep());
}
