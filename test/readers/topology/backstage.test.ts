import { expect, it } from "vitest";
import { yaml } from "../samples.ts";
import { imported } from "./imported.ts";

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
    via: {
      "payments>db.bank": "Backstage dependsOn",
      "web>db": "Backstage dependencyOf",
      "web>payments": "Backstage API pay",
    },
  });
});

it("warns of an entity whose kind is misspelt", () => {
  const catalog = [entity("Compnent", "web", {}), entity("Resource", "db", {})].join("---\n");
  expect(imported({ "catalog-info.yaml": catalog }).warnings).toEqual([
    expect.stringContaining("Compnent default/web"),
  ]);
});

it("keeps apart a component and a resource of one name", () => {
  const catalog = [
    entity("Component", "orders", { owner: "shop", dependsOn: ["resource:orders"] }),
    entity("Resource", "orders", { owner: "data" }),
    entity("Component", "web", { dependsOn: ["component:orders"] }),
  ];
  const { services, via } = imported({ "catalog-info.yaml": catalog.join("---\n") });
  expect(Object.keys(via)).toEqual(["orders>orders-resource", "web>orders"]);
  expect(services).toMatchObject({ orders: { owner: "shop" }, "orders-resource": { owner: "data" } });
});
