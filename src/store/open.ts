import { DuckDbStore } from "./duckdb/engine.ts";
import type { Store } from "./store.ts";

/** Touches nothing until it is first read or written. */
export function openStore(location: string): Store {
  return new DuckDbStore(location);
}
