import { join } from "node:path";
import { expect, it } from "vitest";
import { WRITERS } from "../support/pair-runs.ts";
import { writeFiles } from "../support/scratch.ts";
import { testStore } from "../support/test-store.ts";
import { RESULTS } from "./results.ts";

/** A Compose project in which `web` needs `db`, of a team that has run Chaos Toolkit on something else. */
async function composeShop() {
  const store = testStore();
  writeFiles(store.folder, {
    "shop/compose.yaml": "services:\n  web: { image: web, depends_on: [db] }\n  db: { image: db }\n",
    "shop/checks.toml": '[[service]]\nname = "web"\ncheck = "http://web:8080/orders"',
  });
  await store.ask("topology import", { path: join(store.folder, "shop") });
  await store.ingest(WRITERS.chaostoolkit({ id: "old", hit: ["mail"], watch: "signup", ms: 5, result: "held" }));
  return store;
}

async function proofAfter(category: string, ending: { held: boolean; pod?: string }) {
  const { ask, ingest } = await composeShop();
  const draft = await ask("draft", { service: "db", category });
  expect(draft).toMatchObject({ tool: "chaostoolkit", watching: "svc:web" });
  expect(draft.todo.join("\n")).toMatch(/^Export DRAFT_CONTAINER: .* perhaps shop-db-1/);
  expect(draft.content + draft.todo.join()).not.toMatch(/k8s|kube/i);

  const journals = Object.entries(RESULTS.chaostoolkit(draft, ending));
  // A journal has the variable in a step's arguments, and its value in what the step printed.
  const files = journals.map(([name, text]) => [name, text.replaceAll('"${container}\\n"', '"shop-db-1\\n"')]);
  const service = draft.run_with.match(/--service (\S+)/)[1];
  await ingest(Object.fromEntries(files), { service, variables: { container: "shop-db-1" } });
  const { dependencies } = await ask("dependencies", { service: "web" });
  expect(dependencies).toMatchObject([{ from: "svc:web", to: "svc:db" }]);
  return dependencies[0].proofs;
}

it.each([
  ["latency", { latency_ms: 100, duration_s: 30 }],
  ["network", { percent: 10, duration_s: 30 }],
  ["resource", { duration_s: 30 }],
  ["outage", undefined],
])("reads a Chaos Toolkit run of a Compose service's %s draft as it was meant", async (category, size) => {
  expect(await proofAfter(category, { held: true, pod: "shop-db-1" })).toMatchObject([
    { category, state: "survived", checked: "during", ...(size && { held_at: size }) },
  ]);
  expect(await proofAfter(category, { held: false, pod: "shop-db-1" })).toMatchObject([
    { category, state: "broke", checked: "during", ...(size && { broke_at: size }) },
  ]);
});

it("proves nothing where the container is not running, although Pumba would succeed", async () => {
  expect((await proofAfter("latency", { held: true })) ?? []).toEqual([]);
});

it("has no DNS fault for a container, and says so", async () => {
  await expect((await composeShop()).ask("draft", { service: "db", category: "dns" })).rejects.toThrow(
    "chaostoolkit has no dns fault to draft for svc:db in Docker",
  );
});

it("drafts for the container of a Compose service that has no dependency", async () => {
  const { ask, ingest, folder } = testStore();
  writeFiles(folder, { "shop/compose.yaml": "services:\n  db: { image: db }\n" });
  await ask("topology import", { path: join(folder, "shop") });
  await ingest(WRITERS.chaostoolkit({ id: "old", hit: ["mail"], watch: "signup", ms: 5, result: "held" }));
  const { tool, content } = await ask("draft", { service: "db", category: "outage" });
  expect(tool).toBe("chaostoolkit");
  expect(content).toContain("docker");
});
