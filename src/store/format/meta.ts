import { randomUUID } from "node:crypto";
import type { Session } from "../store.ts";

export type Meta = Readonly<Record<string, string | undefined>>;

export async function readMeta(session: Session): Promise<Meta> {
  if (!session.tables.has("chaosgraph_meta")) return {};
  const rows = await session.all<{ key: string; value: string }>("SELECT key, value FROM chaosgraph_meta");
  return Object.fromEntries(rows.map(({ key, value }) => [key, value]));
}

export async function writeMeta(session: Session, key: string, value: string): Promise<void> {
  await session.run(
    "INSERT INTO chaosgraph_meta VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
    key,
    value,
  );
}

/** Runs are marked with the revision that stored them, so that a server can load only what it has not seen. */
export async function nextRevision(session: Session): Promise<bigint> {
  const revision = BigInt((await readMeta(session)).revision ?? 0) + 1n;
  await writeMeta(session, "revision", String(revision));
  return revision;
}

/** An epoch is a period in which runs are only added. Beginning a new one tells servers to load everything again. */
export async function beginEpoch(session: Session): Promise<void> {
  await writeMeta(session, "epoch", randomUUID());
}
