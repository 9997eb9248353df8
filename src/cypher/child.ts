import { messageOf } from "../base/errors.ts";
import type { Database } from "./engine/database.ts";
import { removeFolder } from "./engine/folder.ts";
import type { EngineReply, Request } from "./engine/protocol.ts";
import { LIMITS } from "./limits.ts";

// The process that holds the engine, which has no limits of its own and cannot be interrupted. Queries run on the
// engine's threads, so this one stays free to watch memory and to notice that the parent has gone.

const WATCH_MS = 10;

const [, , folder = ""] = process.argv;
let database: Database | undefined;
let loadedBytes = 0;

/** An ordinary exit would wait for a running query. */
function die(): void {
  removeFolder(folder);
  process.kill(process.pid, "SIGKILL");
}

async function handle(request: Request): Promise<EngineReply> {
  if (request.kind === "begin") {
    database?.close();
    try {
      database = await (await import("./engine/database.ts")).Database.create();
    } catch (error) {
      return { failure: "unavailable", message: messageOf(error) };
    }
  }
  if (!database) throw new Error("no snapshot is loaded");
  if (request.kind === "ask") return watchingMemory(database.ask(request));
  if (request.kind === "apply") await database.apply(request);
  loadedBytes = process.memoryUsage.rss();
  return { rows: [] };
}

function watchingMemory(answer: Promise<EngineReply>): Promise<EngineReply> {
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() - loadedBytes <= LIMITS.memoryBytes) return;
    clearInterval(watch);
    process.send?.({ failure: "memory", message: "" } satisfies EngineReply, die);
  }, WATCH_MS);
  return answer.finally(() => clearInterval(watch));
}

// With a handler, a signal waits until the engine's temporary files are gone.
for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, die);
process.on("message", async (request: Request) => {
  const reply = await handle(request).catch(
    (error): EngineReply => ({ failure: "refused", message: messageOf(error) }),
  );
  process.send?.(reply, (error: Error | null) => error && die());
});
