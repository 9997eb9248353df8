import { serviceName } from "../../../src/mapping/services/address.ts";
import { decodeText } from "../../../src/parse/text.ts";
import { mergeSources } from "../../../src/readers/topology/merge/merge.ts";
import { SourceReader } from "../../../src/readers/topology/registry.ts";
import { readTopology } from "../../support/topology.ts";
import { bytesOf } from "../samples.ts";

function filesOf(files, named = true) {
  return Object.entries(files).map(([path, content]) => ({ path, bytes: bytesOf(content), named }));
}

function shown({ services }, warnings) {
  return {
    services: Object.fromEntries(services.map(({ name, sources: _, reasons: __, ...service }) => [name, service])),
    warnings,
    /** Each dependency as `a>b`, with why it is believed. */
    via: Object.fromEntries(
      services.flatMap(({ name, reasons }) => [...reasons].map(([to, { via }]) => [`${name}>${to}`, via])),
    ),
  };
}

export function imported(files, named = true) {
  const { topology, warnings } = readTopology(filesOf(files, named), serviceName);
  return shown(topology, warnings);
}

/** The union of several imports, given as the text of each source. */
export function merged(sources) {
  const contents = Object.entries(sources).map(([name, content]) => {
    const reader = new SourceReader(serviceName);
    reader.add(decodeText(bytesOf(content)), { path: name, named: true });
    return [name, reader.finish()] as const;
  });
  const warnings = [];
  const topology = mergeSources(new Map(contents), warnings);
  return { ...shown(topology, warnings), topology };
}

export const BASE = `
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

export const object = (apiVersion, kind, name, rest = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...rest,
});

export function deployment(name, { container = {}, pod = {}, labels = { app: name }, replicas = 1, ...metadata } = {}) {
  const template = { metadata: { labels }, spec: { containers: [{ name, ...container }], ...pod } };
  return object(
    "apps/v1",
    "Deployment",
    name,
    { spec: { replicas, selector: { matchLabels: labels }, template } },
    metadata,
  );
}

export function service(name, { selector = { app: name }, spec = {}, ...metadata } = {}) {
  return object(
    "v1",
    "Service",
    name,
    { spec: { selector, ports: [{ port: 80, targetPort: 8080 }], ...spec } },
    metadata,
  );
}

/** A Deployment behind its Service. */
export const app = (name, options = {}) => [deployment(name, options), service(name, { namespace: options.namespace })];

export const env = (values) => ({ env: Object.entries(values).map(([name, value]) => ({ name, value })) });

export const list = (...items) => JSON.stringify({ apiVersion: "v1", items: items.flat(), kind: "List" });

/** One OTLP export on one line, with a resource for each span. */
export function otlpLine(...spans) {
  const pairs = (values) => Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const resourceSpans = spans.map(({ service, id, parent, kind, trace = "ab", attributes = {}, resource = {} }) => ({
    resource: { attributes: pairs({ "service.name": service, ...resource }) },
    scopeSpans: [
      { spans: [{ traceId: trace, spanId: id, parentSpanId: parent, kind, attributes: pairs(attributes) }] },
    ],
  }));
  return `${JSON.stringify({ resourceSpans })}\n`;
}
