import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export interface Location {
  /** Where writes go. */
  readonly store: string;
  /** Tumult's store, while ours is the default one and does not exist yet. Reading falls back to it. */
  readonly fallback?: string;
}

export function locateStore(named?: string): Location {
  const chosen = named || process.env.CHAOSGRAPH_STORE;
  if (chosen) return { store: expand(chosen) };
  const store = join(homedir(), ".chaosgraph", "graph.duckdb");
  if (existsSync(store)) return { store };
  const { TUMULT_LAKE_PATH, TUMULT_ANALYTICS_PATH } = process.env;
  const fallback = [TUMULT_LAKE_PATH, TUMULT_ANALYTICS_PATH, "~/.tumult/lake.duckdb", "~/.tumult/analytics.duckdb"]
    .flatMap((path) => (path ? [expand(path)] : []))
    .find((path) => existsSync(path));
  return { store, fallback };
}

/** An agent's configuration is read by no shell, so `~` arrives as written. */
function expand(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, () => homedir()));
}
