import { join } from "node:path";
import { expect, it } from "vitest";
import { graphRows, peek } from "../../support/duckdb.ts";
import { writeFiles } from "../../support/scratch.ts";
import { manyRuns, testStore } from "../../support/test-store.ts";

const SHOP = `
[[service]]
name = "gateway:8080"
depends_on = ["http://api/v1"]
tier = "edge"

[[service]]
name = "api"
depends_on = ["db", "api"]
owner = "core"
aliases = ["api-*"]

[[service]]
name = "db"
`;

const services = (store: string) => peek(store, "SELECT id, attrs FROM graph_nodes WHERE kind = 'service' ORDER BY id");

it("declares services and dependencies as Tumult stores them", async () => {
  const { declare, store } = testStore();
  expect(await declare(SHOP)).toMatchObject({
    services: 3,
    dependencies: 3,
    service_ids: ["svc:api", "svc:db", "svc:gateway"],
  });
  expect((await services(store))[0]).toEqual({
    id: "svc:api",
    attrs: '{"declared":true,"owner":"core","sources":["default"],"aliases":["api-*"]}',
  });
  expect((await graphRows(store)).edges).toContainEqual({
    src: "svc:gateway",
    rel: "depends_on",
    dst: "svc:api",
    run_id: "__topology__",
    ts: "0",
    attrs: '{"sources":["default"],"via":"declared"}',
  });
});

it("replaces the topology whole: a dropped service goes, or stops being declared if runs hit it", async () => {
  const { add, ask, declare, store } = testStore();
  await declare(SHOP);
  await add({ title: "Slow db", faults: ["tumult-net::inject_latency db:1"] }, manyRuns(1));
  expect((await ask("neighbors", { node_id: "svc:db", rel: "depends_on" })).edges).toHaveLength(2);
  await declare('[[service]]\nname = "api"');
  expect(await services(store)).toEqual([
    { id: "svc:api", attrs: '{"declared":true,"sources":["default"]}' },
    { id: "svc:db", attrs: "{}" },
  ]);
  expect((await ask("neighbors", { node_id: "svc:db", rel: "depends_on" })).edges).toEqual([]);
});

it("takes the topology files of a folder together, however they were saved", async () => {
  const { ask, folder } = testStore();
  writeFiles(folder, {
    "team/a.toml": Buffer.from('\ufeff[[service]]\r\nname = "a"\r\ndepends_on = ["b"]\r\n', "utf16le"),
    "team/b.toml": '[[service]]\nname = "b"\ndepend_on = ["a"]\n',
    "team/Cargo.toml": '[package]\nname = "other"',
  });
  expect(await ask("topology import", { path: join(folder, "team") })).toMatchObject({
    service_ids: ["svc:a", "svc:b"],
    dependencies: 1,
    warnings: [expect.stringMatching(/b\.toml: line 1: "depend_on" is ignored\. Did you mean "depends_on"\?/)],
  });
});

it.each([
  ['[[service]]\nname = "a', /bad\.toml: line 2, column \d+: not valid TOML/],
  ["# nothing", /bad\.toml: no service is declared/],
  ['[service]\nname = "a"', /bad\.toml: line 1: service must be a list\. Head each entry \[\[service\]\]/],
  ['[[service]]\nname = "a"\n\n[[service]]\ntier = "data"', /bad\.toml: line 4: name is missing/],
  ['[[service]]\nname = "a"\ndepends_on = "b"', /line 1: depends_on must be a list/],
  ['[[service]]\nname = "a"\n[[service]]\nname = "a:80"', /line 3: "a" already names the service "a" \(.*line 1\)/],
  [
    '[[service]]\nname = "db"\n[[service]]\nname = "a"\ndepends_on = ["bd"]',
    /line 3: "a" depends on "bd", which is not declared/,
  ],
  ['[[service]]\nname = "a"\naliases = ["x"]\n[[service]]\nname = "b"\naliases = ["x"]', /line 4: "x" already names/],
  ['[[experiment]]\ntitle = "a"\nretired = "yes"', /line 1: retired must be true or false/],
])("names the place of the fault in %j, and changes nothing", async (toml, message) => {
  const { ask, declare, folder, store } = testStore();
  await declare(SHOP);
  const before = await graphRows(store);
  writeFiles(folder, { "bad.toml": toml });
  await expect(ask("topology import", { path: join(folder, "bad.toml") })).rejects.toThrow(message);
  expect(await graphRows(store)).toEqual(before);
});

it.each(["<b>Orders</b> (EU)", "shop/db", "C# api"])(
  "takes the name %s as it is written, as --service does",
  async (name) => {
    const { add, ask, declare } = testStore();
    await declare(`[[service]]\nname = "${name}"`);
    await add({ title: "Slow", faults: ["sh true"] }, manyRuns(1), { service: name });
    expect((await ask("query", { kind: "service" })).nodes).toEqual([
      { id: `svc:${name}`, kind: "service", label: name },
    ]);
  },
);

it("keeps no password from a Run record's service", async () => {
  const { ask, ingest, store } = testStore();
  const faults = [{ name: "stop", services: ["app:Swordfish9@db:5432"] }];
  await ingest({ "run.json": JSON.stringify({ chaosgraph_run: 1, title: "T", started_at: "2026-01-01", faults }) });
  expect((await ask("query", { kind: "service" })).nodes).toMatchObject([{ id: "svc:db" }]);
  expect(JSON.stringify(await peek(store, "FROM chaosgraph_runs"))).not.toContain("Swordfish9");
});
