import { expect, it } from "vitest";
import { app, BASE, deployment, env, imported, list, merged, otlpLine, service } from "./imported.ts";

it("lets a topology file rename and own what Compose has", () => {
  const toml = '[[service]]\nname = "postgres"\nowner = "data"\naliases = ["db"]\n';
  const { services } = imported({ "compose.yaml": BASE, "topology.toml": toml });
  expect(services.postgres).toMatchObject({ owner: "data", aliases: ["db", "shop-postgres"] });
  expect(services.web.depends_on).toEqual(["cache", "postgres"]);
});

const inShop = { namespace: "shop" };
const cluster = list(
  app("web", { ...inShop, labels: { app: "web", team: "a", tier: "edge" }, container: env({ CART: "cart-svc:80" }) }),
  deployment("cart", inShop),
  service("cart-svc", { ...inShop, selector: { app: "cart" } }),
);
const traces = otlpLine({ service: "web.shop", id: "1" }, { service: "cart", id: "2", parent: "1" });

it("joins what sources call by different names, and puts written over discovered", () => {
  const owners = '[[service]]\nname = "web"\nowner = "b"\n[[service]]\nname = "cdn"\ndepends_on = ["shop/web"]';
  const { services, via, topology, warnings } = merged({ traces, owners, cluster });
  expect(via).toEqual({ "cdn>web": "declared", "web>cart-svc": "env CART; 1 call" });
  expect(services.web).toMatchObject({ owner: "b", tier: "edge", namespace: "shop" });
  expect(topology.services.map(({ sources }) => sources)).toEqual([
    ["cluster", "traces"],
    ["owners"],
    ["cluster", "owners", "traces"],
  ]);
  expect(warnings).toEqual([]);
  expect(merged({ cluster, owners, traces }).topology).toEqual(topology);
});

it("lets a written service take a workload by any of its names", () => {
  const { services, via } = merged({ cluster, default: '[[service]]\nname = "cart"\nowner = "c"' });
  expect(Object.keys(via)).toEqual(["web>cart"]);
  expect(services.cart).toMatchObject({ owner: "c", workload: "deployment", aliases: ["cart-svc"] });
});

it("keeps apart one name in the namespaces of two sources", () => {
  const [shop, bank] = ["shop", "bank"].map((namespace) => list(app("db", { namespace })));
  const written = (more) => merged({ shop, bank, default: `[[service]]\nname = "db"\n${more}` });
  expect(Object.keys(written('namespace = "shop"').services)).toEqual(["db", "db.bank"]);
  expect(Object.keys(written('aliases = ["bank/db"]').services)).toEqual(["db", "db.shop"]);
  expect(written("").warnings).toEqual([expect.stringContaining('"db" is in several namespaces')]);
});

it("keeps a written dependency that awaits its source, unless the file stands alone", () => {
  const text = '[[service]]\nname = "cdn"\ndepends_on = ["web"]';
  expect(merged({ owners: text })).toMatchObject({
    via: { "cdn>web": "declared" },
    warnings: [expect.stringContaining("not declared")],
  });
  expect(() => merged({ default: text })).toThrow(/not declared/);
});

it("refuses an alias that two sources give to different services", () => {
  const [a, b] = ["a", "b"].map((name) => `[[service]]\nname = "${name}"\naliases = ["x"]`);
  expect(() => merged({ a, b })).toThrow('b: line 1: "x" already names the service "a"');
});

it("refuses credentials in a written health URL", () => {
  expect(() => merged({ a: '[[service]]\nname = "a"\nhealth = "http://u:pw@a/up"' })).toThrow(
    "line 1: health holds credentials",
  );
});

it("looks for a traced peer in its caller's namespace", () => {
  const both = list(app("db", inShop), app("db", { namespace: "bank" }), app("web", inShop));
  const call = otlpLine({ service: "web", id: "1", kind: 3, attributes: { "server.address": "db" } });
  const { services, via } = merged({ both, call });
  expect([Object.keys(services), via]).toEqual([["db.bank", "db.shop", "web"], { "web>db.shop": "1 call" }]);
});

it("joins traces to the workloads that report under their names", () => {
  const fromLabel = { name: "OTEL_SERVICE_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.labels['part']" } } };
  const release = list(
    app("demo-web", { labels: { app: "demo-web", part: "web" }, container: { env: [fromLabel] } }),
    app("demo-cart", { container: env({ OTEL_RESOURCE_ATTRIBUTES: "team=a,service.name=cart" }) }),
    ["a", "b"].flatMap((name) => app(name, { container: env({ OTEL_SERVICE_NAME: "worker" }) })),
  );
  const calls = otlpLine({ service: "web", id: "1" }, { service: "cart", id: "2", parent: "1" });
  const { services, via } = merged({ release, calls });
  expect(Object.keys(services)).toEqual(["a", "b", "demo-cart", "demo-web"]);
  expect([via, services.a.aliases]).toEqual([{ "demo-web>demo-cart": "1 call" }, []]);
});

it.each([
  ["an address", list(app("web", { ...inShop, container: env({ DB_URL: "http://db.bank.svc" }) }))],
  ["a trace", otlpLine({ service: "db", id: "1", resource: { "k8s.namespace.name": "bank" } })],
])("keeps a service's name and owner when %s mentions its name in another namespace", (_, other) => {
  const { services } = merged({
    shop: list(app("db", inShop)),
    owners: '[[service]]\nname = "db"\nowner = "a"',
    other,
  });
  expect(Object.keys(services).filter((name) => name.startsWith("db"))).toEqual(["db", "db.bank"]);
  expect(services.db).toMatchObject({ owner: "a", namespace: "shop", workload: "deployment" });
});
