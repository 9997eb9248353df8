import {
  type BigIntStats,
  chmodSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { ChaosGraphError, codeOf, messageOf, orElse, UsageError } from "../../base/errors.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../base/permissions.ts";
import { plural, shorten } from "../../base/text.ts";
import { readMeta } from "../format/meta.ts";
import { formatOf, migrate, needsMigration } from "../format/migrate.ts";
import { isTumultStore, TABLES } from "../format/schema.ts";
import { type Session, type Store, StoreMissingError } from "../store.ts";
import { afterRemapping } from "../tables/older-runs.ts";
import { Attachment, DuckDbError } from "./connection.ts";
import { Queue } from "./queue.ts";
import { exclusively, LOCK_WAIT_MS, takeTurn } from "./turns.ts";

/** A store in one DuckDB file, which is open only during an operation. */
export class DuckDbStore implements Store {
  readonly name: string;
  #inspected: { readonly stamp: string; readonly tables: readonly string[]; readonly format: number } | undefined;
  #log: { readonly identity: string; readonly path: string } | undefined;
  readonly #notices: string[] = [];

  constructor(path: string) {
    this.name = path;
  }

  get files(): string[] {
    const path = withLinksFollowed(this.name);
    return [path, `${path}.wal`, `${path}.queue`];
  }

  async stamp(): Promise<string | undefined> {
    return this.#stamp();
  }

  read<T>(work: (session: Session) => Promise<T>, patienceMs = LOCK_WAIT_MS): Promise<T> {
    return this.#withLock(true, patienceMs, work);
  }

  async write<T>(work: (session: Session) => Promise<T>): Promise<T> {
    // DuckDB puts its log at `a.wal?b` for `a?b`, where it may fail to write. What follows the mark may be a password.
    if (this.name.includes("?")) {
      throw new UsageError(
        `A store cannot be written at a path with a "?", as ${this.name.split("?")[0]}?… has. Rename that file or folder, or name another store.`,
      );
    }
    return afterRemapping((some) => this.#writeOnce(some), work);
  }

  #writeOnce<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#withLock(false, LOCK_WAIT_MS, async (session) => {
      if (needsMigration(session)) {
        const notices = await unrelatedDatabaseNotice(session, this.name);
        await inTransaction(session, this.name, () => migrate(session));
        this.#notices.push(...notices);
      }
      const result = await inTransaction(session, this.name, () => work(session));
      // A write to a file that was deleted or replaced meanwhile succeeds, and is seen by nobody.
      if (inodeOf(this.#stamp()) !== inodeOf(session.stamp)) {
        throw new ChaosGraphError(`${this.name} was removed or replaced during the write. Run the command again.`);
      }
      return result;
    });
  }

  takeNotices(): string[] {
    return this.#notices.splice(0);
  }

  close(): Promise<void> {
    return exclusively(async () => undefined);
  }

  #withLock<T>(reading: boolean, patienceMs: number, work: (session: Attachment) => Promise<T>): Promise<T> {
    return exclusively(async () => {
      const path = withLinksFollowed(this.name);
      const queue = new Queue(path);
      const lock = async (): Promise<Attachment> => {
        if (this.#stamp() === undefined) {
          if (reading) throw new StoreMissingError(this.name);
          await create(path, queue.scratchFile() ?? `${path}.${process.pid}.new`);
        }
        return Attachment.open(path, reading ? "read" : "write");
      };
      try {
        if (!reading) mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
        const session = await takeTurn({ store: this.name, queue, reading, patienceMs, lock });
        try {
          await this.#inspect(session);
          return await work(session);
        } finally {
          if (!reading) removeEmptyLog(path);
          await session.detach();
        }
      } catch (error) {
        throw toUserError(error, this.name, reading);
      } finally {
        queue.leave();
      }
    });
  }

  /** A file that has not changed since the last look has the same tables and format. */
  async #inspect(session: Attachment): Promise<void> {
    session.stamp = this.#stamp() ?? "";
    const known = this.#inspected?.stamp === session.stamp ? this.#inspected : undefined;
    session.tables = new Set(known?.tables ?? (await session.listTables()));
    session.format = known?.format ?? formatOf(await readMeta(session), this.name);
    this.#inspected = { stamp: session.stamp, tables: [...session.tables], format: session.format };
  }

  /** An empty file, such as `mktemp` leaves, counts as no store. */
  #stamp(): string | undefined {
    const file = this.#stat(this.name);
    if (file?.isDirectory()) {
      throw new ChaosGraphError(`${this.name} is a folder. A store is one file, such as ${this.name}/graph.duckdb.`);
    }
    if (!file?.size) return undefined;
    // Following links costs as much as all the rest, and they lead to the same place while the file is the same.
    const identity = `${file.ino} ${file.ctimeNs}`;
    if (this.#log?.identity !== identity) this.#log = { identity, path: logOf(this.name) };
    const log = this.#stat(this.#log.path);
    return `${file.ino} ${file.size} ${file.mtimeNs} ${log?.size ? `${log.size} ${log.mtimeNs}` : "no log"}`;
  }

  #stat(path: string): BigIntStats | undefined {
    try {
      return statSync(path, { bigint: true, throwIfNoEntry: false });
    } catch (error) {
      throw toUserError(error, this.name, true);
    }
  }
}

/** For a first write to a database that is neither ours nor Tumult's, which is most likely a mistaken path. */
async function unrelatedDatabaseNotice(session: Session, store: string): Promise<string[]> {
  if (session.format > 0 || isTumultStore(session)) return [];
  const tables = await session.all<{ name: string }>(
    "SELECT table_name AS name FROM information_schema.tables WHERE table_catalog = 'store' ORDER BY name",
  );
  const others = tables.map(({ name }) => name).filter((name) => !TABLES.includes(name));
  if (others.length === 0) return [];
  return [
    `${store} was another program's database, with ${plural(others.length, "table")}: ${shorten(others.join(", "), 100)}. ` +
      "Those are untouched, and ChaosGraph added graph_nodes, graph_edges and chaosgraph_* beside them. " +
      "If you meant another file, drop the added tables.",
  ];
}

/** Processes that reach one store through links must share its queue and its log, and a link may lead to no file yet. */
function withLinksFollowed(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT" || links > 40) return path;
    const place = join(withLinksFollowed(dirname(path), links), basename(path));
    const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? withLinksFollowed(resolve(dirname(place), readlinkSync(place)), links + 1) : place;
  }
}

function inodeOf(stamp: string | undefined): string | undefined {
  return stamp?.split(" ")[0];
}

function logOf(store: string): string {
  return `${withLinksFollowed(store)}.wal`;
}

/** DuckDB removes only a log that it has written to. The caller holds the write lock. */
function removeEmptyLog(store: string): void {
  const log = logOf(store);
  orElse(() => statSync(log).size === 0 && rmSync(log), undefined);
}

async function inTransaction<T>(session: Session, store: string, work: () => Promise<T>): Promise<T> {
  // DuckDB would create its log readable by all, and the log holds the same rows as the store.
  writeFileSync(logOf(store), "", { flag: "a", mode: statSync(store).mode });
  await session.run("BEGIN");
  try {
    const result = await work();
    await session.run("COMMIT");
    return result;
  } catch (error) {
    // A commit that failed has already been rolled back.
    await session.run("ROLLBACK").catch(() => undefined);
    throw error;
  }
}

/** Builds the file under another name, so that nobody ever sees a half-made one. */
async function create(path: string, scratch: string): Promise<void> {
  try {
    await (await Attachment.open(scratch, "create")).detach();
    chmodSync(scratch, PRIVATE_FILE);
    if (statSync(path, { throwIfNoEntry: false })?.size) return;
    // The log of a deleted store must not be replayed into the new one.
    rmSync(`${path}.wal`, { force: true });
    try {
      linkSync(scratch, path);
    } catch {
      // An empty file is in the way, or the file system has no links.
      if (!statSync(path, { throwIfNoEntry: false })?.size) renameSync(scratch, path);
    }
  } finally {
    rmSync(scratch, { force: true });
  }
}

const CURES: readonly (readonly [RegExp, string])[] = [
  [/not a valid DuckDB/, "is not a DuckDB file. Name a store of ChaosGraph or Tumult, or a new path."],
  [
    /No space left|ENOSPC|quota|File too large|Could not write all bytes/i,
    "cannot grow: the disk is full. Free some space and run the command again.",
  ],
  [
    /Permission denied|Read-only file system|not permitted|EACCES|EROFS|EPERM/i,
    "cannot be opened: permission is denied, or its folder is read-only. Change that, or name another store.",
  ],
  [
    /Corrupt|checksum|Could not read (enough|all) bytes/i,
    "is damaged. Restore it from a copy, or ingest the journals into a new store.",
  ],
  [/version number|newer version/i, "was written by a newer DuckDB. Upgrade chaosgraph to use it."],
];

function toUserError(error: unknown, store: string, reading: boolean): unknown {
  if (!(error instanceof DuckDbError) && !codeOf(error)?.startsWith("E")) return error;
  const message = messageOf(error);
  const cure = CURES.find(([pattern]) => pattern.test(message))?.[1];
  const fallback = `cannot be ${reading ? "read" : "written"}: ${message.split("\n")[0]}`;
  return new ChaosGraphError(`${store} ${cure ?? fallback}`, { cause: error });
}

export function hasDuckDbHeader(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(8, 12)) === "DUCK";
}

export async function isDuckDbFile(path: string): Promise<boolean> {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size % 4096 !== 0) return false;
  return exclusively(async () => {
    const file = await open(path);
    return hasDuckDbHeader((await file.read(Buffer.alloc(12), 0, 12, 0).finally(() => file.close())).buffer);
  });
}
