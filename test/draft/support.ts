import { join } from "node:path";
import { decode } from "@toon-format/toon";
import { parse } from "yaml";
import { DRAFT_CATEGORIES } from "../../src/state/actions/stock-faults.ts";
import { topology } from "../questions/support.ts";
import { writeFiles } from "../support/scratch.ts";
import { testStore } from "../support/test-store.ts";

/** A Deployment and its Service in `shop`, which calls `needs`. */
export function manifests(name: string, needs: string[] = [], labels: object = { app: name }) {
  const metadata = { name, namespace: "shop" };
  const container = {
    name,
    env: needs.map((needed, at) => ({ name: `URL_${at}`, value: `http://${needed}:8080` })),
    ports: [{ containerPort: 8080 }],
    readinessProbe: { httpGet: { path: "/ready", port: 8080 } },
  };
  const template = { metadata: { labels }, spec: { containers: [container] } };
  return [
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } },
    { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports: [{ port: 8080 }] } },
  ];
}

/** `api` needs `db` in Kubernetes. `web` needs `cache` on hosts. Nothing is known of `bare`. */
export async function shopWith(objects: object[] = [], services = {}) {
  const store = testStore();
  const items = [...manifests("api", ["db"]), ...manifests("db"), ...objects];
  const written = topology({
    web: { depends_on: ["cache"], health: "http://web:8080/cart" },
    cache: { health: "http://cache:6380/ping" },
    bare: [],
    ...services,
  });
  writeFiles(store.folder, {
    "map/cluster.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }),
    "map/topology.toml": written,
  });
  await store.ask("topology import", { path: join(store.folder, "map") });
  return store;
}

export const documentOf = ({ file_name, content }) =>
  file_name.endsWith(".toon") ? decode(content) : parse(content, { version: "1.1" });

/** The document as envsubst would leave it. */
export function filledIn(draft, values: Record<string, string> = VALUES) {
  return documentOf({ ...draft, content: draft.content.replace(/\$\{(DRAFT_\w+)\}/g, (_, name) => values[name]) });
}

export const VALUES = {
  DRAFT_NAMESPACE: "shop",
  DRAFT_LABEL: "app",
  DRAFT_LABEL_VALUE: "1",
  DRAFT_SELECTOR: "app=bare",
  DRAFT_WORKLOAD: "deployment",
  DRAFT_ACCOUNT: "chaos",
  DRAFT_CHECK_URL: "http://bare.shop.svc/",
};

/** A draft for each category, of a service that is known and of one that is not. */
export async function everyDraft(tool: string, categories: readonly string[] = DRAFT_CATEGORIES) {
  const { ask } = await shopWith();
  const requests = ["db", "bare"].flatMap((service) => categories.map((category) => ({ service, category, tool })));
  return Promise.all(requests.map(async (request) => ({ ...request, ...(await ask("draft", request)) })));
}
