import { type ChildProcess, fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { builtFile } from "../../base/built.ts";
import { ChaosGraphError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { LIMITS } from "../limits.ts";
import { failureIn } from "../rewrite/failures.ts";
import { removeFolder } from "./folder.ts";
import type { EngineReply, Request, Rows } from "./protocol.ts";

const SCRIPT = fileURLToPath(builtFile("cypher/child.js"));
const NARROWING_ADVICE =
  "Give nodes labels, join patterns by a shared variable, bound paths as in *1..4, or add a LIMIT.";

/** One child process, from the parent's side. It keeps the parent alive only while it owes an answer. */
export class EngineProcess {
  /** The child's temporary folder, so that whatever the engine leaves is in one place. */
  readonly #folder = join(tmpdir(), `chaosgraph-cypher-${randomUUID()}`);
  readonly #child: ChildProcess;
  #settle: ((outcome: EngineReply | Error) => void) | undefined;
  #ended: Error | undefined;

  constructor() {
    this.#child = fork(SCRIPT, [this.#folder], {
      execArgv: [],
      env: { ...process.env, TMPDIR: this.#folder, TMP: this.#folder, TEMP: this.#folder },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.#child.on("message", (reply: EngineReply) => this.#settle?.(reply));
    this.#child.on("error", ({ message }) => this.stop(new ChaosGraphError(`The Cypher engine failed: ${message}.`)));
    this.#child.on("close", (code, signal) => {
      this.stop(
        new ChaosGraphError(
          `The Cypher engine ended (${signal ?? code}), perhaps for want of memory. ${NARROWING_ADVICE}`,
        ),
      );
    });
  }

  get alive(): boolean {
    return this.#ended === undefined;
  }

  /** Sends one request. A query is stopped by `signal` and by the time limit. */
  async send(request: Request, signal?: AbortSignal): Promise<Rows> {
    if (this.#ended) throw this.#ended;
    const cancel = (): void => this.stop(new ChaosGraphError("The query was cancelled."));
    const timeOut = (): void =>
      this.stop(
        new ChaosGraphError(`The query was stopped after ${LIMITS.milliseconds / 1000} s. ${NARROWING_ADVICE}`),
      );
    const timer = request.kind === "ask" ? setTimeout(timeOut, LIMITS.milliseconds) : undefined;
    signal?.addEventListener("abort", cancel);
    this.#child.ref();
    this.#child.channel?.ref();
    const outcome = await new Promise<EngineReply | Error>((resolve) => {
      this.#settle = resolve;
      this.#child.send(request);
    });
    clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
    this.#child.unref();
    this.#child.channel?.unref();

    if (outcome instanceof Error) throw outcome;
    if (!("failure" in outcome)) return outcome;
    const error = new ChaosGraphError(describeFailure(outcome.failure, outcome.message, request));
    if (outcome.failure !== "refused") this.stop(error);
    throw error;
  }

  stop(reason: Error = new ChaosGraphError("The Cypher engine was stopped.")): void {
    this.#ended ??= reason;
    this.#child.kill("SIGKILL");
    removeFolder(this.#folder);
    this.#settle?.(this.#ended);
  }
}

function describeFailure(failure: string, message: string, { kind }: Request): string {
  const cause = shorten((message.split("\n")[0] ?? "").replace(/^.*?GRAFEO-\w+: |\.$/g, ""), 300);
  if (failure === "memory")
    return `The query was stopped at ${LIMITS.memoryBytes / 2 ** 30} GB of memory. ${NARROWING_ADVICE}`;
  if (failure === "unavailable") {
    return (
      `Cypher is unavailable: its engine does not load on this system (${cause}). It needs macOS, Windows, or Linux ` +
      "with glibc 2.34, and npm's optional packages. Every other question works without it."
    );
  }
  if (kind !== "ask") return `The Cypher snapshot could not be made: ${cause}.`;
  if (/PatternComprehension|variable '\[\(/.test(cause)) {
    return "A pattern comprehension cannot be used here. Name it first, as in WITH n, [(n)-->(m) | m.id] AS ids.";
  }
  if (cause.includes("Unsupported EXISTS")) {
    return "This subquery cannot be used inside a comprehension or a quantifier. UNWIND the list, and test each row.";
  }
  return failureIn(cause) ?? `The query failed: ${cause}.`;
}
