import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { codeOf, unreadable } from "../base/errors.ts";
import { compareText } from "../base/text.ts";

export interface FoundFile {
  readonly path: string;
  /** The user named it, so it is refused when it is no journal. In a folder it would be passed over. */
  readonly named: boolean;
}

export interface Search {
  /** Files that must never be opened, because that would drop the lock on them. */
  readonly forbidden: readonly string[];
  /** Throws for a path that lies out of bounds. Asked about links, which may lead anywhere. */
  readonly permit?: (path: string) => void;
  readonly refuse: (path: string, reason: string) => void;
  readonly skip: (path: string, reason: string) => void;
}

/** A file found in a folder that is too large to read is reported only if it has such a name. */
export const RESULT_FILE = /\.(toon|jsonl?|ndjson|ya?ml)$/i;
const DATABASE_EXTENSIONS = [".duckdb", ".wal"];

/** The files at or under `paths`, each once. Hidden entries and `node_modules` are entered only when named. */
export function findFiles(paths: readonly string[], search: Search): FoundFile[] {
  const found: FoundFile[] = [];
  const seen = new Set<string>();
  const forbidden = new Set(search.forbidden);

  const visit = (path: string, real: string, kind: Pick<Stats, "isDirectory" | "isFile">, named: boolean): void => {
    if (forbidden.has(real)) {
      if (named) search.skip(path, "it is the store itself");
    } else if (kind.isDirectory()) {
      // Remembering folders also ends a loop of links.
      if (!seen.has(real)) enter(path, real);
    } else if (named || (kind.isFile() && !DATABASE_EXTENSIONS.includes(extname(path)))) {
      if (!seen.has(real)) found.push({ path, named });
      if (named) seen.add(real);
    }
  };
  const follow = (path: string, named: boolean): void => {
    try {
      const stats = statSync(path);
      search.permit?.(path);
      // A pipe, such as the shell's <(…), has no real path.
      visit(path, stats.isFIFO() ? path : realpathSync.native(path), stats, named);
    } catch (error) {
      if (named || !["ENOENT", "ELOOP"].includes(codeOf(error) ?? "")) search.refuse(path, unreadable(error));
    }
  };
  const enter = (folder: string, real: string): void => {
    seen.add(real);
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name))) {
        if (entry.name.startsWith(".") || entry.name === "node_modules" || entry.name.endsWith(".duckdb.queue"))
          continue;
        const path = join(folder, entry.name);
        if (entry.isSymbolicLink()) follow(path, false);
        else visit(path, real === folder ? path : join(real, entry.name), entry, false);
      }
    } catch (error) {
      search.refuse(folder, unreadable(error));
    }
  };
  for (const path of paths) follow(resolve(path), true);
  return found;
}
