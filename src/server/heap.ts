import { PerformanceObserver } from "node:perf_hooks";
import { getHeapSpaceStatistics } from "node:v8";

// The MCP library leaves some kilobytes of each request to the next full collection. On a machine with much memory, V8
// puts that off until the heap is four times what is in use, so a busy server would hold mostly garbage.

const MOST_GROWTH = 2;
/** Below this, a collection would cost more than it frees. */
const LEAST_BYTES = 64 * 2 ** 20;

/** Asks for a full collection whenever the heap has doubled, until `stop` aborts. It changes no setting of V8. */
export function limitHeapGrowth(stop: AbortSignal): void {
  if (!process.features.inspector) return;
  let limit = LEAST_BYTES;
  const observer = new PerformanceObserver(async () => {
    if (longLivedBytes() < limit) return;
    limit = Number.POSITIVE_INFINITY;
    try {
      await collectGarbage();
      limit = Math.max(LEAST_BYTES, MOST_GROWTH * longLivedBytes());
    } catch {
      // Node's permission model forbids the inspector. V8 then collects in its own time.
      observer.disconnect();
    }
  });
  observer.observe({ entryTypes: ["gc"] });
  stop.addEventListener("abort", () => observer.disconnect());
}

function longLivedBytes(): number {
  return getHeapSpaceStatistics().find(({ space_name }) => space_name === "old_space")?.space_used_size ?? 0;
}

/** The session is within this process, and opens no port. */
async function collectGarbage(): Promise<void> {
  const { Session } = await import("node:inspector/promises");
  const session = new Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage");
  session.disconnect();
}
