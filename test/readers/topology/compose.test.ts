import { expect, it } from "vitest";
import { BASE, imported } from "./imported.ts";

it("reads Compose services, dependencies and container names, and no environment", () => {
  const reading = imported({ "/srv/shop/compose.yaml": BASE });
  expect(reading).toEqual({
    services: {
      cache: { depends_on: [], aliases: ["shop-cache-1"], compose: true },
      db: { depends_on: [], aliases: ["shop-postgres"], compose: true },
      web: { depends_on: ["cache", "db"], aliases: ["shop-web-1"], compose: true },
      worker: { depends_on: ["cache", "db"], aliases: ["shop-worker-1"], compose: true },
    },
    warnings: [],
    via: {
      "web>cache": "Compose links",
      "web>db": "Compose depends_on",
      "worker>cache": "Compose links",
      "worker>db": "Compose depends_on",
    },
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

it("reads a version 1 file, whose services are at the top level", () => {
  const text = "web:\n  build: .\n  links:\n  - db:pg\n\n# data\ndb:\n  image: postgres\n";
  expect(imported({ "/srv/shop/fig.yml": text }).services).toEqual({
    db: { depends_on: [], aliases: ["shop_db_1"], compose: true },
    web: { depends_on: ["db"], aliases: ["shop_web_1"], compose: true },
  });
});

it.each([
  "test:\n  image: node\n  script: [make]\n",
  "web:\n  image:\n    repository: web\n",
  "web:\n  image: web\nlogs:\n  user: root\n",
])("takes no CI job or Helm values for version 1 (%#)", (text) => {
  expect(() => imported({ "a.yml": text })).toThrow(/neither/);
});
