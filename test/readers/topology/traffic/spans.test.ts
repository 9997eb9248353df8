import { expect, it } from "vitest";
import { imported, otlpLine } from "../imported.ts";

const [SERVER, CLIENT, PRODUCER, CONSUMER] = [2, 3, 4, 5];
const viaOf = (...spans) => imported({ "t.jsonl": spans.map((span) => otlpLine(span)).join("") }).via;

it("joins spans across files, in any order and spelling of ids, and counts a repeated span once", () => {
  const child = otlpLine({ service: "cart", id: "02", parent: "00000000000000AF", kind: SERVER });
  const parent = otlpLine({
    service: "web",
    id: "AAAAAAAAAK8=",
    kind: "SPAN_KIND_CLIENT",
    attributes: { "server.address": "lb" },
  });
  const stranger = otlpLine({ service: "mail", id: "03", parent: "af", trace: "cd" });
  expect(imported({ "a.jsonl": child + stranger + child, "b.json": parent }).via).toEqual({ "web>cart": "1 call" });
});

it("finds every parent among thousands", () => {
  const pairs = Array.from({ length: 1204 }, (_, n) => [
    { service: "db", id: "2", parent: "1", trace: `f${n}` },
    { service: "web", id: "1", trace: `f${n}` },
  ]);
  expect(viaOf(...pairs.flat())).toEqual({ "web>db": "1,204 calls" });
});

it.each([
  [{ "peer.service": "ledger", "server.address": "lb" }, ["web>ledger"]],
  [{ "url.full": "https://u:pw@pay.shop.svc.cluster.local:8443/a@b" }, ["web>pay"]],
  [{ "server.address": "10.0.0.7", "db.system": "redis" }, ["web>redis"]],
  [{ "http.url": "http://localhost:8080/x" }, []],
  [{ "http.url": "/x", "rpc.service": "Cart", "db.system": "sqlite" }, []],
])("names the peer of an unanswered client span by %j", (attributes, edges) => {
  expect(Object.keys(viaOf({ service: "web", id: "1", kind: CLIENT, attributes }))).toEqual(edges);
});

it("learns who is at an address from the calls that were answered", () => {
  const call = (id) => ({ service: "web", id, kind: CLIENT, attributes: { "server.address": "cart-lb" } });
  expect(viaOf(call("1"), call("2"), { service: "cart", id: "3", parent: "1", kind: SERVER })).toEqual({
    "web>cart": "2 calls",
  });
});

it("lets a producer and its consumer depend on the broker alone", () => {
  const attributes = { "messaging.system": "kafka" };
  expect(
    viaOf(
      { service: "web", id: "1", kind: PRODUCER, attributes },
      { service: "mail", id: "2", parent: "1", kind: CONSUMER, attributes },
    ),
  ).toEqual({ "mail>kafka": "1 message", "web>kafka": "1 message" });
});

it.each(["k8s.namespace.name", "service.namespace"])("keeps apart one name in two of %s", (key) => {
  const api = (id, namespace, parent) => ({ service: "api", id, parent, resource: { [key]: namespace } });
  expect(viaOf(api("1", "shop"), api("2", "bank", "1"))).toEqual({ "api.shop>api.bank": "1 call" });
});

it("leaves out spans of a service without a name, and says so", () => {
  const text = otlpLine({ service: "web", id: "1" }, { service: "unknown_service:java", id: "2", parent: "1" });
  expect(imported({ "t.json": text })).toMatchObject({
    via: {},
    warnings: [expect.stringContaining("1 span without")],
  });
});

it("reads Jaeger's traces, where a parent does not wait for what follows from it", () => {
  const span = (spanID, processID, refType) => ({
    traceID: "1",
    spanID,
    processID,
    references: refType ? [{ refType, spanID: "a" }] : null,
  });
  const processes = { p1: { serviceName: "web" }, p2: { serviceName: "cart" }, p3: { serviceName: "audit" } };
  const data = [{ spans: [span("a", "p1"), span("b", "p2", "CHILD_OF"), span("c", "p3", "FOLLOWS_FROM")], processes }];
  expect(imported({ "j.json": JSON.stringify({ data }) }).via).toEqual({ "web>cart": "1 call" });
});

it("gives the children of Zipkin's shared span to its server", () => {
  const span = (serviceName, id, more) => ({ traceId: "1", id, localEndpoint: { serviceName }, ...more });
  const trace = [
    span("web", "a", { kind: "CLIENT", remoteEndpoint: { serviceName: "cart-lb" } }),
    span("cart", "a", { kind: "SERVER", shared: true, remoteEndpoint: { serviceName: "web-1" } }),
    span("db", "b", { kind: "SERVER", parentId: "a" }),
  ];
  expect(imported({ "z.json": JSON.stringify([trace]) }).via).toEqual({ "cart>db": "1 call", "web>cart": "1 call" });
});

it("turns round Zipkin's link from a broker", () => {
  const links = [
    { parent: "web", child: "kafka", callCount: 2 },
    { parent: "kafka", child: "mail", callCount: 2 },
  ];
  expect(Object.keys(imported({ "z.json": JSON.stringify(links) }).via)).toEqual(["mail>kafka", "web>kafka"]);
});

it.each([
  ['{"resourceSpans":[{"sco\n', /^t\.jsonl: line 2: /],
  [otlpLine({ service: "a" }), /^t\.jsonl: line 2: resourceSpans\[0\].*spanId is missing/],
])("names a bad line (%#)", (line, message) => {
  const good = otlpLine({ service: "web", id: "1" });
  expect(() => imported({ "t.jsonl": good + line + good })).toThrow(message);
});

it.each([
  ["http.url", "api/cart"],
  ["server.address", "10-0-0-1.shop.pod.cluster.local"],
])("takes no peer from %s=%s", (key, value) => {
  const line = otlpLine({ service: "web", id: "1", kind: 3, attributes: { [key]: value } });
  expect(Object.keys(imported({ "a.jsonl": line }).services)).toEqual(["web"]);
});
