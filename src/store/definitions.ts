import type { Definition } from "../model/definition.ts";
import type { Session } from "./store.ts";

export interface FoundDefinition {
  /** The SHA-256 of its file. */
  readonly digest: string;
  /** Empty for one that came together with a run, and stands for that run alone. */
  readonly path: string;
  readonly definition: Definition;
}

/**
 * `pending` until the stored runs have been matched against it, so that an ingest which was killed can be finished;
 * `past` once its file has been edited.
 */
export type DefinitionState = "pending" | "current" | "past";

export interface KnownDefinition extends FoundDefinition {
  readonly state: DefinitionState;
}

export async function readDefinitions(session: Session, titles: readonly string[]): Promise<KnownDefinition[]> {
  if (titles.length === 0 || !session.tables.has("chaosgraph_definitions")) return [];
  const rows = await session.all<{ digest: string; path: string; state: DefinitionState; record: string }>(
    "SELECT digest, path, state, record FROM chaosgraph_definitions WHERE title = ANY($1::TEXT[])",
    [...new Set(titles)],
  );
  return rows.map(({ record, ...row }) => ({ ...row, definition: JSON.parse(record) as Definition }));
}

/** Returns whether any is new to the journals that it might pair with. */
export async function rememberDefinitions(session: Session, found: readonly FoundDefinition[]): Promise<boolean> {
  const keyOf = ({ digest, path }: FoundDefinition): string => digest + path;
  const known = await readDefinitions(
    session,
    found.map(({ definition }) => definition.title),
  );
  const settled = new Set(known.filter(({ state, path }) => state !== "past" || path === "").map(keyOf));
  const fresh = [...new Map(found.map((one) => [keyOf(one), one])).values()].filter((one) => !settled.has(keyOf(one)));

  const knownPaths = new Set(known.map(({ path }) => path));
  for (const { digest, path, definition } of fresh) {
    if (path === "" || !knownPaths.has(path)) continue;
    await session.run("DELETE FROM chaosgraph_definitions WHERE path = $1 AND digest = $2", path, digest);
    await session.run(
      "UPDATE chaosgraph_definitions SET state = 'past' WHERE path = $1 AND title = $2",
      path,
      definition.title,
    );
  }
  await session.append(
    "chaosgraph_definitions",
    fresh.map(({ digest, path, definition }) => [
      digest,
      definition.title,
      path,
      path === "" ? "past" : "pending",
      JSON.stringify(definition),
    ]),
  );
  const news = fresh.some(({ path }) => path !== "");
  // A journal that changed nothing last time may now lie nearer to a definition than the copy that was stored.
  if (news) await session.run("DELETE FROM chaosgraph_files");
  return news;
}

export interface PendingDefinition {
  readonly title: string;
  readonly key: string;
}

export function pendingDefinitions(session: Session): Promise<PendingDefinition[]> {
  return session.all("SELECT title, digest || path AS key FROM chaosgraph_definitions WHERE state = 'pending'");
}

export async function settleDefinitions(session: Session, pending: readonly PendingDefinition[]): Promise<void> {
  if (pending.length === 0) return;
  await session.run(
    "UPDATE chaosgraph_definitions SET state = 'current' WHERE state = 'pending' AND digest || path = ANY($1::TEXT[])",
    pending.map(({ key }) => key),
  );
}

/** Forgets the definitions of those `titles` that have no run left. */
export async function forgetDefinitions(session: Session, titles: readonly string[]): Promise<void> {
  await session.run(
    `DELETE FROM chaosgraph_definitions WHERE title = ANY($1::TEXT[])
     AND NOT EXISTS (SELECT 1 FROM chaosgraph_runs WHERE chaosgraph_runs.title = chaosgraph_definitions.title)`,
    titles,
  );
}
