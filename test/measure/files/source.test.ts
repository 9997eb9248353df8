import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { readTelemetryFiles } from "../../../src/measure/files/source.ts";
import { TelemetryNames } from "../../../src/measure/names.ts";
import { scratch } from "../../support/scratch.ts";
import { otlpOn, requestsOn, timeOn } from "../drill.ts";

const services = ["web", "api", "db"].map((name) => ({
  id: `svc:${name}`,
  declared: true,
  aliases: name === "web" ? ["shop.example:8443"] : [],
}));

/** As `{ "web>api": "bad/requests" }`. */
async function totals(files: Record<string, string | Uint8Array>, day = 1) {
  const folder = scratch(files);
  const paths = Object.keys(files).map((name) => `${folder}/${name}`);
  const run = { faults: [{ from: timeOn(day, 0), to: timeOn(day, 60) }] };
  const source = await readTelemetryFiles(paths, new TelemetryNames({ services, runs: [] }), [run], { forbidden: [] });
  const found = await source.around(run);
  const sum = (stretches, key: string) => stretches.reduce((all, one) => all + one[key], 0);
  const entries = found.counts?.map(({ service, caller, timeline }) => [
    `${caller === undefined ? "" : `${caller.slice(4)}>`}${service.slice(4)}`,
    `${sum(timeline().stretches, "bad")}/${sum(timeline().stretches, "requests")}`,
  ]);
  return entries ? Object.fromEntries(entries) : found;
}

const spans = requestsOn(1, ["api"]);
const zipkin = spans.map(({ service, kind, peer, trace, id, parent, start_ms, failed }) => ({
  ...{ traceId: trace, id, parentId: parent, kind: kind.toUpperCase(), timestamp: start_ms * 1000, duration: 20_000 },
  ...{
    localEndpoint: { serviceName: service },
    remoteEndpoint: { serviceName: peer },
    tags: failed ? { error: "" } : {},
  },
}));
const jaeger = spans.map(({ service, kind, peer, trace, id, parent, start_ms, failed }) => ({
  ...{ traceID: trace, spanID: id, process: { serviceName: service }, startTime: start_ms * 1000, duration: 20_000 },
  references: parent ? [{ refType: "CHILD_OF", spanID: parent }] : [],
  tags: Object.entries({ "span.kind": kind, "peer.service": peer, error: failed }).map(([key, value]) => ({
    key,
    value,
  })),
}));

it.each([
  ["OTLP", { "a.jsonl": otlpOn(1, ["api"]) }],
  [
    "OTLP that is gzipped, and given twice",
    { "a.jsonl.gz": gzipSync(otlpOn(1, ["api"])), "b.json": otlpOn(1, ["api"]) },
  ],
  ["Zipkin", { "a.json": JSON.stringify(zipkin, null, 1) }],
  ["Jaeger", { "a.json": JSON.stringify({ data: [{ spans: jaeger }] }) }],
])("counts each service's own requests and its callers' in %s", async (_, files) => {
  expect(await totals(files)).toEqual({
    web: "0/480",
    "web>api": "120/480",
    api: "120/480",
    "api>db": "120/480",
    db: "0/360",
  });
});

it("counts k6's 5xx, timeouts and slow requests as bad, but no 4xx and no health check", async () => {
  const point = (status: string, value = 20, path = "/cart") => {
    const tags = { status, url: `https://shop.example:8443${path}`, expected_response: String(status === "200") };
    return JSON.stringify({
      metric: "http_req_duration",
      type: "Point",
      data: { time: "2026-01-01T10:00:10Z", value, tags },
    });
  };
  const lines = [
    point("200"),
    point("404"),
    point("503"),
    point("0"),
    point("200", 1500),
    point("503", 20, "/healthz"),
  ];
  expect(await totals({ "k6.json": lines.join("\n") })).toEqual({ ">web": "3/5" });
});

it("counts none of the requests that are far from every run", async () => {
  const folder = scratch({ "a.jsonl": `${otlpOn(1)}\n${otlpOn(3)}` });
  const runOn = (day: number) => ({ faults: [{ from: timeOn(day, 0), to: timeOn(day, 60) }] });
  const names = new TelemetryNames({ services, runs: [] });
  const source = await readTelemetryFiles([`${folder}/a.jsonl`], names, [runOn(3)], { forbidden: [] });
  expect((await source.around(runOn(3))).counts).not.toEqual([]);
  expect((await source.around(runOn(1))).counts).toEqual([]);
});

it("knows who is at an address from a call long before the run", async () => {
  const remoteEndpoint = { ipv4: "10.0.0.2", port: 80 };
  const tags = { "server.address": "10.0.0.2", "server.port": "80" };
  const span = (traceId: string, second: number, serviceName: string, more: object) => ({
    ...{ traceId, timestamp: timeOn(1, second) * 1000, duration: 20_000, localEndpoint: { serviceName } },
    ...more,
  });
  const calls = [
    span("1", -3600, "web", { id: "a", kind: "CLIENT", remoteEndpoint, tags }),
    span("1", -3600, "api", { id: "b", parentId: "a", kind: "SERVER" }),
    span("2", 30, "web", { id: "a", kind: "CLIENT", remoteEndpoint, tags: { ...tags, error: "refused" } }),
  ];
  expect(await totals({ "a.json": JSON.stringify(calls) })).toEqual({ "web>api": "1/1" });
});

it("says what time the files are of, when they do not cover a run", async () => {
  expect((await totals({ "a.jsonl": `${otlpOn(1)}\n${otlpOn(3)}` }, 2)).reason).toMatch(
    /begin at 2026-01-01T09:58:00Z/,
  );
});

it.each([
  ["a.json", "", /a\.json: it is empty/],
  ["a.json", '{"hello": 1}', /a\.json: neither traces/],
  ["a.prom", "# TYPE up gauge\nup 1\n", /a\.prom: it holds metrics.*--prometheus/],
  ["a.jsonl", otlpOn(1).slice(0, 2000), /a\.jsonl: line \d+/],
  ["a.jsonl.gz", gzipSync(otlpOn(1)).subarray(0, 2000), /a\.jsonl\.gz: it is not whole gzip/],
])("refuses a bad %s", async (name, content, message) => {
  await expect(totals({ [name]: content })).rejects.toThrow(message);
});
