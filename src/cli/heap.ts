import { PerformanceObserver } from "node:perf_hooks";
import { getHeapSpaceStatistics } from "node:v8";

// Each MCP request, and each batch of an ingest, leaves garbage to the next full collection. On a machine with much
// memory, V8 puts that off until the heap is four times what is in use, so a busy process would hold mostly garbage.

const MOST_GROWTH = 2;

/** Asks for a full collection whenever the heap has doubled, and is over `leastMb`. It changes no setting of V8. */
export function limitHeapGrowth(leastMb: number): void {
  if (!process.features.inspector) return;
  const least = leastMb * 2 ** 20;
  let limit = least;
  const observer = new PerformanceObserver(async () => {
    if (longLivedBytes() < limit) return;
    limit = Number.POSITIVE_INFINITY;
    try {
      await collectGarbage();
      limit = Math.max(least, MOST_GROWTH * longLivedBytes());
    } catch {
      // Node's permission model forbids the inspector. V8 then collects in its own time.
      observer.disconnect();
    }
  });
  observer.observe({ entryTypes: ["gc"] });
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
