import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { chaosgraphJson } from "../support/command.ts";
import { CORPUS, describeCorpus } from "../support/corpus.ts";
import { peek } from "../support/duckdb.ts";
import { scratch } from "../support/scratch.ts";
import { testStore } from "../support/test-store.ts";

const at = (path: string) => join(CORPUS, path);

describeCorpus("the corpus, ingested into a store", () => {
  it("gives a gameday's four runs", async () => {
    const { ask } = testStore();
    expect(await ask("ingest", { path: at("tumult/gameday") })).toMatchObject({ ingested: 4, refused: [] });
    expect((await ask("neighbors", { node_id: "svc:docker-postgres-1", rel: "targets" })).edges).toHaveLength(4);
  });

  it("moves a run to the service that --var names", async () => {
    const home = scratch();
    const journal = at("chaostoolkit/generated-var-override.json");
    const services = async () => (await chaosgraphJson(home, ["query", "service"])).nodes.map(({ id }) => id);
    await chaosgraphJson(home, ["ingest", journal]);
    expect(await services()).toEqual(["svc:payments"]);
    expect(await chaosgraphJson(home, ["ingest", journal, "--var", "service=ledger"])).toMatchObject({ upgraded: 1 });
    expect(await services()).toEqual(["svc:ledger"]);
  });

  it("stores the same exact times in every time zone", async () => {
    const home = scratch();
    const files = [at("chaostoolkit/azure-webapp-deviated.json"), at("tumult/recorded/net-chaos.journal.toon")];
    for (const TZ of ["Pacific/Kiritimati", "America/St_Johns"]) {
      const store = join(home, `${TZ.replace("/", "-")}.duckdb`);
      await chaosgraphJson(home, ["ingest", ...files, "--store", store], { env: { TZ } });
      expect(await peek(store, "SELECT DISTINCT ts FROM graph_edges ORDER BY ts")).toEqual([
        { ts: "1656641901335380000" },
        { ts: "1794852792001221184" },
      ]);
    }
  });

  it("keeps a journal's secrets out of the store and of every answer", async () => {
    const { answer, ask, store } = testStore();
    const answers = [await answer("ingest", { path: at("chaostoolkit/generated-action-failed-with-secrets.json") })];
    const [{ id }] = (await ask("query", { kind: "journal" })).nodes;
    answers.push(await answer("explain", { node_id: id }), await answer("neighbors", { node_id: id, depth: 4 }));
    // The file is compressed, so its tables are searched as well as its bytes.
    const tables = [];
    for (const { name } of await peek(store, "SHOW TABLES")) tables.push(await peek(store, `FROM ${name}`));

    expect(JSON.stringify(tables)).toContain("no supervisor knows the service");
    expect(JSON.stringify([answers, tables, readFileSync(store, "latin1")])).not.toContain("EXAMPLE-SECRET");
  });
});
