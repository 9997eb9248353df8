import { join } from "node:path";
import { expect, it } from "vitest";
import * as library from "../src/index.ts";
import { DRILL, drillFiles } from "./support/drill.ts";
import { scratch } from "./support/scratch.ts";

it("exports only what it must keep for ever", () => {
  expect(Object.keys(library).sort()).toEqual(["ChaosGraphError", "openGraph"]);
});

it("opens a store, ingests and asks", async () => {
  const folder = scratch({ ...drillFiles, "topology.toml": '[[service]]\nname = "app"' });
  const graph = library.openGraph(join(folder, "graph.duckdb"));
  await expect(graph.ask("query", { kind: "fault" })).rejects.toBeInstanceOf(library.ChaosGraphError);
  expect(await graph.ingest(join(folder, "journals"), { environment: "prod" })).toMatchObject({ ingested: 2 });
  expect(await graph.importTopology(join(folder, "topology.toml"))).toMatchObject({ service_ids: ["svc:app"] });
  expect(await graph.importTopology(folder, { source: "more", dry_run: true })).toMatchObject({
    sources: ["default", "more"],
  });
  expect(await graph.ask("explain", { node_id: DRILL })).toMatchObject({ verdict: "broke", environment: "prod" });
  await graph.close();
});
