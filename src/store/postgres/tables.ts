import { ChaosGraphError } from "../../base/errors.ts";
import { RUN_RELATIONS } from "../../mapping/rows.ts";
import { migrate } from "../format/migrate.ts";
import { TABLES } from "../format/schema.ts";
import type { Session } from "../store.ts";

// A B-tree refuses a value of more than 2,700 bytes, and a title or a run id may be longer. So those get a hash index
// where values are distinct, and a radix tree (SP-GiST) where they repeat.
const INDEXES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  graph_nodes: { kind: "(kind)", shared: "(kind) WHERE kind NOT IN ('journal', 'deviation')" },
  graph_edges: {
    run: "USING hash (run_id)",
    src: "USING spgist (src)",
    dst: "USING spgist (dst)",
    yielded: "(ts) WHERE rel = 'yielded'",
    loose: `(rel) WHERE rel NOT IN (${RUN_RELATIONS.map((rel) => `'${rel}'`).join(", ")})`,
  },
  chaosgraph_runs: {
    id: "USING hash (run_id)",
    title: "USING spgist (title)",
    revision: "(revision)",
    outline: "(outline)",
    reader: "(reader_version)",
    read_id: "USING hash (read_id)",
  },
  chaosgraph_outlines: { digest: "(digest)" },
  chaosgraph_definitions: { title: "USING spgist (title)", pending: "(state) WHERE state = 'pending'" },
  chaosgraph_files: { digest: "(digest)" },
};

/** Migrates the store, and adds what only PostgreSQL needs. The caller has the write lock. */
export async function migratePostgres(session: Session, store: string): Promise<void> {
  const [taken] = session.tables;
  if (taken && !session.tables.has("chaosgraph_meta")) {
    throw new ChaosGraphError(
      `${store} has a table ${taken} that ChaosGraph did not make. It is untouched. Use another database, or a ` +
        "schema of its own: add ?options=-csearch_path=SCHEMA to the address.",
    );
  }
  await migrate(session, inPostgresDialect);
  const statements = TABLES.flatMap((table) => [
    // Logical replication cannot otherwise delete from a table without a primary key.
    `ALTER TABLE ${table} REPLICA IDENTITY FULL`,
    ...Object.entries(INDEXES[table] ?? {}).map(
      ([name, index]) => `CREATE INDEX IF NOT EXISTS ${table}_${name}_idx ON ${table} ${index}`,
    ),
  ]);
  await session.run(statements.join("; "));
}

/** Text sorts by its bytes, as in DuckDB, whatever the database's locale; and a node's id is unique at any length. */
function inPostgresDialect(columns: string): string {
  return columns
    .replace(/^id TEXT PRIMARY KEY(.*)/s, "id TEXT NOT NULL$1, EXCLUDE USING hash (id WITH =)")
    .replaceAll("TEXT", 'TEXT COLLATE "C"');
}
