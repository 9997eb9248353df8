import { isTumultStore } from "../format/schema.ts";
import type { Session } from "../store.ts";

// Files whose every run is stored, so that a later ingest need not decode them. Any removal or upgrade clears the list.

export interface StoredFile {
  /** Of the file's path and content, the corrections that it came with, and the reader's version. */
  readonly digest: string;
  readonly runs: number;
}

/** Never in Tumult's store, since Tumult can purge runs without clearing the list. */
export async function remembersFiles(session: Session): Promise<boolean> {
  if (!session.tables.has("chaosgraph_files") || isTumultStore(session)) return false;
  return (await session.all("SELECT 1 FROM chaosgraph_files LIMIT 1")).length > 0;
}

/** How many runs each of those `digests` that are known stands for. */
export async function findStoredFiles(session: Session, digests: readonly string[]): Promise<Map<string, number>> {
  const rows = await session.all<{ digest: string; runs: bigint }>(
    "SELECT digest, runs FROM chaosgraph_files WHERE digest = ANY($1::TEXT[])",
    digests,
  );
  return new Map(rows.map(({ digest, runs }) => [digest, Number(runs)]));
}

export async function rememberFiles(session: Session, files: readonly StoredFile[]): Promise<void> {
  if (isTumultStore(session)) return;
  await session.append(
    "chaosgraph_files",
    files.map(({ digest, runs }) => [digest, BigInt(runs)]),
  );
}
