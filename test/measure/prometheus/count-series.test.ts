import { expect, it } from "vitest";
import { TelemetryNames } from "../../../src/measure/names.ts";
import { countSeries } from "../../../src/measure/prometheus/count-series.ts";
import { readOwnRows } from "../../../src/measure/prometheus/own-rows.ts";
import { Row } from "../../../src/measure/prometheus/rows.ts";
import { withSamples } from "../../../src/measure/prometheus/samples.ts";
import { CONVENTIONS } from "../../../src/model/telemetry/conventions.ts";

const DURATION = "http_request_duration_seconds";
const TARGET = { job: "api", instance: "a:80" };

/** Scraped every 10 s. `null` is no sample. */
const series = (name: string, labels: object, values: readonly (number | null)[]) => ({
  metric: { __name__: name, ...TARGET, ...labels },
  values: values.flatMap((value, at) => (value === null ? [] : [[10 * at, String(value)]])),
});

function counted(all: readonly object[], { name = "HTTP server", info = [], api = {} } = {}) {
  const services = [{ id: "svc:api", declared: true, aliases: [], namespace: "shop", ...api }];
  const rows = new Map([[new Row(CONVENTIONS.find((row) => row.name === name)), withSamples(all)]]);
  const names = new TelemetryNames({ services, runs: [] });
  const { counts, unmatched } = countSeries({ rows, up: [], info: withSamples(info) }, names, {
    from: 15_000,
    to: 25_000,
  });
  const stretches = counts.flatMap((one) => one.timeline().stretches);
  return {
    ...counts[0],
    ...counts[0].timeline(),
    unmatched,
    stretches,
    shares: stretches.map(({ bad, requests }) => `${bad}/${requests}`),
  };
}

const requests = (code: string, values: readonly (number | null)[], labels = {}) =>
  series("http_requests_total", { code, ...labels }, values);

it("counts a series that is born late from 0, and one that was there from its first sample", () => {
  expect(counted([requests("200", [500, 510, 510]), requests("503", [null, null, 38])]).shares).toEqual([
    "0/10",
    "38/38",
  ]);
});

it("counts from 0 after a restart, also for a series that comes back higher than it left", () => {
  const { shares, restarts } = counted([requests("200", [500, 510, 4, 14]), requests("500", [3, 3, null, 7])]);
  expect({ shares, restarts }).toEqual({ shares: ["0/10", "0/4", "7/17"], restarts: [{ from: 10_000, to: 20_000 }] });
});

it("leaves out health routes and other namespaces, and counts no 4xx as bad", () => {
  const { shares, unmatched } = counted([
    requests("404", [0, 10]),
    requests("500", [0, 99], { route: "/healthz" }),
    requests("500", [0, 99], { namespace: "bank" }),
  ]);
  expect({ shares, unmatched }).toEqual({ shares: ["0/10"], unmatched: ["bank/api"] });
});

it("tells apart namesakes that only OpenTelemetry's namespace does", () => {
  const of = (job: string, code: string) => requests(code, [0, 10], { job });
  expect(counted([of("shop/api", "200"), of("bank/api", "500")]).shares).toEqual(["0/10"]);
  expect(counted([of("acme/api", "500")]).shares).toEqual(["10/10"]);
});

it("does not judge by a counter that cannot show a failure", () => {
  expect(counted([series("http_requests_total", {}, [0, 10])]).connections).toBe(true);
});

it("finds slow requests by the first bound at or above the service's limit, however that is spelt", () => {
  const part = (ending: string, values: number[], le?: string) =>
    series(DURATION + ending, { code: "200", le }, values);
  const all = [
    part("_count", [0, 10]),
    part("_sum", [0, 4]),
    part("_bucket", [0, 6], "0.5"),
    part("_bucket", [0, 9], "1.0"),
  ];
  expect(counted(all).shares).toEqual(["1/10"]);
  expect(counted(all, { api: { slow_ms: 450 } }).shares).toEqual(["4/10"]);
  expect(counted([...all.slice(0, 2), part("_bucket", [0, 10], "2.5")]).stretches).toMatchObject([
    { bad: 0, rough: 10 },
  ]);
});

it("does not take all requests for slow where a few beyond the bound may have lifted the mean", () => {
  const timed = (within: number) => [
    series(`${DURATION}_count`, { code: "200" }, [0, 100]),
    series(`${DURATION}_sum`, { code: "200" }, [0, 150]),
    series(`${DURATION}_bucket`, { code: "200", le: "2" }, [0, within]),
  ];
  expect(counted(timed(99)).stretches).toMatchObject([{ bad: 1, rough: 100 }]);
  expect(counted(timed(100)).stretches).toMatchObject([{ bad: 100, rough: 0 }]);
});

it.each([
  ["/users/{id}/health", "9/19"],
  ["/patients/:id/ready", "9/19"],
  ["/health/{check}", "0/10"],
  ["/{tenant}/healthz", "0/10"],
])("counts the route %s only if it is about one item", (route, share) => {
  expect(counted([requests("200", [0, 10]), requests("500", [0, 9], { route })]).shares).toEqual([share]);
});

it.each([
  [{ deployment_environment_name: "staging" }, {}, "staging"],
  [{ namespace: "shop" }, {}, undefined],
  [{ namespace: "shop" }, { namespace: undefined }, "shop"],
])("places a series with %j, of a service with %j", (labels, api, site) => {
  expect(counted([requests("200", [0, 10], labels)], { api }).site).toBe(site);
});

it("reads a native histogram", () => {
  const at = (time: number, quick: number, slow: number) => [
    time,
    {
      count: `${quick + slow}`,
      sum: `${2 * slow}`,
      buckets: [
        [0, "0.917", "1", `${quick}`],
        [0, "1.83", "2", `${slow}`],
      ],
    },
  ];
  const native = { metric: { __name__: DURATION, ...TARGET, code: "200" }, histograms: [at(0, 5, 1), at(10, 12, 4)] };
  expect(counted([native]).stretches).toMatchObject([{ requests: 10, bad: 3, total_ms: 6000, rough: 0 }]);
});

it("takes the version that a target reported during the fault", () => {
  const info = [
    series("app_build_info", { version: "1" }, [1, 1]),
    series("app_build_info", { version: "2" }, [null, null, 1, 1]),
  ];
  expect(counted([requests("200", [0, 1, 2, 3])], { info }).version).toBe("2");
});

it.each([
  ["", /no \[\[metric\]\] entry/],
  ['[[metric]]\nrequests = "a_total"\nservice = "app"', /line 1: say which requests failed/],
  [
    '\n[[metric]]\nrequests = "a{}"\nservice = "app"\nfailed = { a = "b" }',
    /line 2: requests: must be a metric's name/,
  ],
  ['[[metric]]\nrequests = "a"\nservice = "app"\nfailed = { a = "(" }', /failed\.a: must be a regular expression/],
  ['[[metric]]\nrequest = "a"\nservice = "app"', /"request".* The keys are name, requests/],
])("refuses the rows %j", (toml, message) => expect(() => readOwnRows(toml)).toThrow(message));

it("calls counts calm only if none of their requests can have been bad", () => {
  const timed = (count: number[], within: number[]) => [
    series(`${DURATION}_count`, { code: "200" }, count),
    series(`${DURATION}_bucket`, { code: "200", le: "1" }, within),
  ];
  const calm = (all: readonly object[]) => counted(all).calm;
  expect(calm([...timed([5, 15], [3, 13]), requests("500", [7, 7])])).toBe(true);
  expect(calm(timed([5, 15], [3, 12]))).toBe(false);
  expect(calm(timed([5, 15], [3, 13]).slice(0, 1))).toBe(false);
  expect(calm([requests("200", [0, 9, 18]), requests("500", [null, null, 7])])).toBe(false);
  expect(calm([requests("200", [9, 9])])).toBe(false);
});
