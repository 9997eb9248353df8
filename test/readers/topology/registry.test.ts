import { expect, it } from "vitest";
import { serviceName } from "../../../src/mapping/services/index.ts";
import { readTopology } from "../../../src/readers/topology/registry.ts";
import { bytesOf, yaml } from "../samples.ts";

function imported(files, named = true) {
  const given = Object.entries(files).map(([path, content]) => ({ path, bytes: bytesOf(content), named }));
  const { topology, warnings } = readTopology(given, serviceName);
  const services = Object.fromEntries(topology.services.map(({ name, ...service }) => [name, service]));
  return { services, warnings };
}

const BASE = `
x-needs: &needs
  depends_on: [db]
services:
  web:
    <<: *needs
    image: web
    links: ["cache:redis"]
    environment: [PASSWORD=opensesame77]
  worker:
    extends: web
  db:
    container_name: shop-postgres
  cache:
`;

it("reads Compose services, dependencies and container names, and no environment", () => {
  const reading = imported({ "/srv/shop/compose.yaml": BASE });
  expect(reading).toEqual({
    services: {
      cache: { depends_on: [], aliases: ["shop-cache-1"] },
      db: { depends_on: [], aliases: ["shop-postgres"] },
      web: { depends_on: ["cache", "db"], aliases: ["shop-web-1"] },
      worker: { depends_on: ["cache", "db"], aliases: ["shop-worker-1"] },
    },
    warnings: [],
  });
});

it.each([
  ["depends_on: [queue]", ["cache", "db", "queue"]],
  ["depends_on: !override [queue]", ["cache", "queue"]],
  ["depends_on: !reset []", ["cache"]],
])("lays an overlay with %s over the base file of a folder", (line, expected) => {
  const files = {
    "compose.a.yaml": `services:\n  web:\n    ${line}\n`,
    "compose.yaml": BASE,
    ".ci.yml": "services:\n  x:\n    image: x",
  };
  const { services, warnings } = imported(files, false);
  expect(services.web.depends_on).toEqual(expected);
  expect(services.x).toBeUndefined();
  expect(warnings).toEqual(expected.includes("queue") ? [expect.stringContaining('depends on "queue"')] : []);
});

it("gives an overlay's services the project's name, wherever the overlay lies", () => {
  const files = {
    "/srv/app/compose.yaml": "name: ${PROJECT:-shop}\nservices:\n  web:\n",
    "/srv/app/deploy/prod.yaml": "services:\n  db:\n",
  };
  expect(imported(files).services).toMatchObject({ web: { aliases: ["shop-web-1"] }, db: { aliases: ["shop-db-1"] } });
});

it("lets an overlay replace all services", () => {
  const { services } = imported({ "compose.yaml": BASE, "only.yaml": "services: !override\n  db:\n    image: db\n" });
  expect(Object.keys(services)).toEqual(["db"]);
});

it("lets a topology file rename and own what Compose has", () => {
  const toml = '[[service]]\nname = "postgres"\nowner = "data"\naliases = ["db"]\n';
  const { services } = imported({ "compose.yaml": BASE, "topology.toml": toml });
  expect(services.postgres).toMatchObject({ owner: "data", aliases: ["db", "shop-postgres"] });
  expect(services.web.depends_on).toEqual(["cache", "postgres"]);
});

const entity = (kind, name, spec, metadata = {}) =>
  yaml({ apiVersion: "backstage.io/v1alpha1", kind, metadata: { name, ...metadata }, spec });

it("keeps apart undefined resources of one name in two namespaces", () => {
  const catalog = ["shop", "bank"].map((namespace) =>
    entity("Component", namespace, { dependsOn: ["resource:db"] }, { namespace }),
  );
  expect(imported({ "catalog-info.yaml": catalog.join("---\n") }).services).toMatchObject({
    shop: { depends_on: ["db.shop"] },
    bank: { depends_on: ["db.bank"] },
  });
});

it("follows a Backstage catalog's dependencies and APIs", () => {
  const catalog = [
    entity("Component", "web", { owner: "group:default/shop", consumesApis: ["Pay"], dependsOn: ["component:ui"] }),
    entity("Component", "ui", { type: "library" }),
    entity("API", "pay", {}),
    entity(
      "Component",
      "payments",
      { providesApis: ["pay"], dependsOn: ["resource:bank/db"] },
      { annotations: { "backstage.io/kubernetes-id": "psp" } },
    ),
    entity("Resource", "db", { dependencyOf: ["component:web"] }),
    entity("Resource", "db", {}, { namespace: "bank" }),
  ];
  expect(imported({ "catalog-info.yaml": catalog.join("---\n") })).toEqual({
    services: {
      db: { depends_on: [], aliases: [] },
      "db.bank": { depends_on: [], aliases: ["bank/db"] },
      payments: { depends_on: ["db.bank"], aliases: ["psp"] },
      web: { depends_on: ["db", "payments"], aliases: [], owner: "shop" },
    },
    warnings: [],
  });
});

it("warns of an entity whose kind is misspelt", () => {
  const catalog = [entity("Compnent", "web", {}), entity("Resource", "db", {})].join("---\n");
  expect(imported({ "catalog-info.yaml": catalog }).warnings).toEqual([
    expect.stringContaining("Compnent default/web"),
  ]);
});

it.each([
  [`\`\`\`yaml${BASE}\`\`\`\n`, /Markdown fence/],
  [BASE.replaceAll(": ", ":\u00a0"), /no-break spaces/],
  [
    { services: Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`s${n}`, { extends: `s${n + 1}` }])) },
    /nested more than 200/,
  ],
])("names why it refuses a Compose file (%#)", (content, cause) => {
  expect(() => imported({ "compose.yaml": content })).toThrow(cause);
});
