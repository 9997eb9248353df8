import { expect, it } from "vitest";
import { BASE, imported } from "./imported.ts";

it("lets a topology file rename and own what Compose has", () => {
  const toml = '[[service]]\nname = "postgres"\nowner = "data"\naliases = ["db"]\n';
  const { services } = imported({ "compose.yaml": BASE, "topology.toml": toml });
  expect(services.postgres).toMatchObject({ owner: "data", aliases: ["db", "shop-postgres"] });
  expect(services.web.depends_on).toEqual(["cache", "postgres"]);
});
