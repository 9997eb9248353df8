import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { Server } from "node:net";
import threads from "node:worker_threads";
import { afterAll, afterEach } from "vitest";

// Keeps the quick set quick. It runs without a build, so a thread or a process would also run stale code.

const STARTERS = [
  [childProcess, ["spawnSync", "execSync", "execFileSync"]],
  [childProcess.ChildProcess.prototype, ["spawn"]],
  [threads, ["Worker"]],
  [Server.prototype, ["listen"]],
] as const;

const attempts: Error[] = [];

for (const [owner, names] of STARTERS) {
  for (const name of names) {
    owner[name] = function refuse() {
      const attempt = new Error(
        `A quick test may start no process, thread or server, and this one called ${name}(). ` +
          "Move it to the tests of the code that starts one, such as test/ingest or test/tools.",
      );
      attempts.push(attempt);
      throw attempt;
    };
  }
}
syncBuiltinESMExports();

/** The code under test may have caught the error. */
function failOnAttempt() {
  const [first] = attempts.splice(0);
  if (first) throw first;
}
afterEach(failOnAttempt);
afterAll(failOnAttempt);
