import { randomUUID } from "node:crypto";
import { chmod, type FileHandle, open, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { ChaosGraphError, messageOf } from "../base/errors.ts";
import { PRIVATE_FILE } from "../base/permissions.ts";
import type { CallOptions } from "../base/progress.ts";
import { plural } from "../base/text.ts";
import { mapRun } from "../mapping/map-run.ts";
import type { StoredRun } from "../model/stored-run.ts";
import { readMeta } from "./format/meta.ts";
import { migrateRows } from "./format/migrate.ts";
import { columnsIn, edgeAttrs, isTumultStore, selectColumn, TABLES } from "./format/schema.ts";
import { PostgresSession } from "./postgres/session.ts";
import { type Session, type SqlValue, type Store, StoreMissingError } from "./store.ts";
import { putRuns } from "./tables/runs.ts";
import { foreignRunIds, readForeignRuns } from "./tables/tumult.ts";

/** Rows of one of our tables, or runs read from Tumult's own tables, which are not copied. */
type Part = { readonly table: string; readonly rows: SqlValue[][] } | { readonly records: StoredRun[] };

const PART_SIZE = 2_000;

export interface CopyOptions extends Pick<CallOptions, "onProgress"> {
  /** Erases the topology, policy, notes and definitions that the target holds. */
  readonly force?: boolean;
}

export interface Copied {
  readonly runs: number;
  /** What the target held until now, such as "a topology of 3 services". */
  readonly replaced: readonly string[];
}

/**
 * Copies one state of `source` in one transaction. The rows go by way of the disk:
 * a process can hold only one DuckDB file at a time, and a slow target should not keep the source's writers waiting.
 */
export async function copyStore(
  source: Store,
  target: Store,
  { force, onProgress }: CopyOptions = {},
): Promise<Copied> {
  await target
    .read((session) => checkEmpty(session, target.name, force))
    .catch((error: unknown) => {
      if (!(error instanceof StoreMissingError)) throw error;
    });
  const spool = await openUnnamedFile();
  const lengths: number[] = [];
  try {
    const format = await source.read(async (session) => {
      for await (const part of partsOf(session, source.name)) {
        const bytes = serialize(part);
        await spool.appendFile(bytes).catch(noRoom);
        lengths.push(bytes.length);
      }
      return session.format;
    });
    const fill = async (session: Session): Promise<Copied> => {
      const replaced = await checkEmpty(session, target.name, force);
      await narrowPermissions(target, source);
      for (const table of TABLES) await session.run(`DELETE FROM ${table}`);
      let position = 0;
      for (const [index, length] of lengths.entries()) {
        const part: Part = deserialize((await spool.read(Buffer.alloc(length), 0, length, position)).buffer);
        position += length;
        await ("table" in part ? session.append(part.table, part.rows) : storeForeignRuns(session, part.records));
        onProgress?.({ done: index + 1, total: lengths.length });
      }
      await migrateRows(session, format);
      return { runs: await countRuns(session), replaced };
    };
    const copied = await target.write(fill);
    // Any write maps an older release's runs by today's rules.
    await target.write(async () => undefined);
    return copied;
  } finally {
    await spool.close();
  }
}

/** Nothing is left of it, however the process ends. */
async function openUnnamedFile(): Promise<FileHandle> {
  const path = join(tmpdir(), `chaosgraph-${randomUUID()}`);
  const file = await open(path, "ax+", PRIVATE_FILE).catch(noRoom);
  await rm(path);
  return file;
}

function noRoom(error: unknown): never {
  throw new ChaosGraphError(`Cannot write to ${tmpdir()} (${messageOf(error)}). Set TMPDIR to a folder with room.`);
}

/** A file that was there already must not show the source's rows to anyone whom the source keeps out. */
async function narrowPermissions(target: Store, source: Store): Promise<void> {
  const [[file, log], [sourceFile]] = [target.files, source.files];
  if (file === undefined || log === undefined) return;
  const [own, limit] = [await stat(file), sourceFile === undefined ? undefined : await stat(sourceFile)];
  // The group's bits mean the same only for the same group.
  const allowed = 0o700 | (limit ? limit.mode & (limit.gid === own.gid ? 0o077 : 0o007) : 0);
  if ((own.mode & 0o777 & ~allowed) === 0) return;
  for (const path of [file, log]) await chmod(path, own.mode & allowed);
}

/** Gives what a copy into it erases. */
async function checkEmpty(session: Session, store: string, force = false): Promise<string[]> {
  if (isTumultStore(session)) throw new ChaosGraphError(`${store} is Tumult's store. Copy to a new one.`);
  if ((await countRuns(session)) > 0) {
    throw new ChaosGraphError(`${store} already has runs, and is untouched. Copy to a new file or an empty database.`);
  }
  const contents = await describeContents(session);
  if (contents.length === 0 || force) return contents;
  throw new ChaosGraphError(
    `A copy would erase what ${store} holds: ${contents.join(", ")}. It is untouched. Copy to a new store, or add --force.`,
  );
}

/** What a store without runs may still hold of a user's work. */
async function describeContents(session: Session): Promise<string[]> {
  const count = async (table: string, condition = "TRUE"): Promise<number> => {
    if (!session.tables.has(table)) return 0;
    const [row] = await session.all<{ found: bigint }>(`SELECT count(*) AS found FROM ${table} WHERE ${condition}`);
    return Number(row?.found);
  };
  const services = await count("graph_nodes", "kind = 'service'");
  const definitions = await count("chaosgraph_definitions");
  const notes = await count("chaosgraph_notes");
  return [
    services + (await count("chaosgraph_sources")) > 0 && `a topology of ${plural(services, "service")}`,
    (await readMeta(session)).policy !== undefined && "a policy",
    definitions > 0 && plural(definitions, "experiment definition"),
    notes > 0 && plural(notes, "note"),
  ].filter((part) => part !== false);
}

async function countRuns(session: Session): Promise<number> {
  if (!session.tables.has("graph_nodes")) return 0;
  const [row] = await session.all<{ runs: bigint }>("SELECT count(*) AS runs FROM graph_nodes WHERE kind = 'journal'");
  return Number(row?.runs);
}

async function* partsOf(session: Session, store: string): AsyncGenerator<Part> {
  for (const table of TABLES.filter((name) => session.tables.has(name))) {
    const attrs = table === "graph_edges" ? await edgeAttrs(session) : "attrs::TEXT";
    const columns = columnsIn(table).map(
      ({ name }) => `${name === "attrs" ? attrs : selectColumn(session, table, name)} AS ${name}`,
    );
    const pages = session instanceof PostgresSession ? byCursor : byRowId;
    for await (const rows of pages(session, table, columns.join(", "))) yield { table, rows: rows.map(Object.values) };
  }
  const ids = isTumultStore(session) ? await foreignRunIds(session) : [];
  for (let start = 0; start < ids.length; start += PART_SIZE) {
    yield { records: await readForeignRuns(session, ids.slice(start, start + PART_SIZE), store) };
  }
}

async function* byCursor(session: Session, table: string, columns: string): AsyncGenerator<object[]> {
  await session.run(`DECLARE ${table}_rows NO SCROLL CURSOR FOR SELECT ${columns} FROM ${table}`);
  for (;;) {
    const rows = await session.all<object>(`FETCH ${PART_SIZE} FROM ${table}_rows`);
    if (rows.length === 0) return;
    yield rows;
  }
}

async function* byRowId(session: Session, table: string, columns: string): AsyncGenerator<object[]> {
  const [bounds] = await session.all<{ last: bigint }>(`SELECT coalesce(max(rowid), -1) AS last FROM ${table}`);
  for (let first = 0; first <= Number(bounds?.last); first += PART_SIZE) {
    yield session.all<object>(
      `SELECT ${columns} FROM ${table} WHERE rowid >= ${first} AND rowid < ${first + PART_SIZE}`,
    );
  }
}

async function storeForeignRuns(session: Session, records: readonly StoredRun[]): Promise<void> {
  const runs = records.map((record) => ({ record, run: record.run, mapping: mapRun(record.run) }));
  await putRuns(session, runs, new Set(runs.map(({ run }) => run.id)));
}
