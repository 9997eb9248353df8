import { concatMap, firstOfEach } from "../../base/collections.ts";
import { UsageError } from "../../base/errors.ts";
import { escapeRegExp } from "../../base/text.ts";
import { CONVENTIONS, type Convention } from "../../model/telemetry/conventions.ts";
import type { Silence, Telemetry } from "../counts.ts";
import { hullOf, type Interval } from "../intervals.ts";
import { reachOf } from "../judge/figures.ts";
import type { TelemetryNames } from "../names.ts";
import type { PlannedRun } from "../plan.ts";
import { listedNames, type TelemetrySource } from "../source.ts";
import { AnswerTooLargeError, type PrometheusClient } from "./client.ts";
import { countSeries } from "./count-series.ts";
import { FURTHEST_BOUND } from "./histograms.ts";
import { Row } from "./rows.ts";
import type { FetchedSeries } from "./samples.ts";

const MATCHER = /\s*[A-Za-z_]\w*\s*(?:=~|!~|!=|=)\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*/.source;
const SELECTOR = new RegExp(`^${MATCHER}(?:,${MATCHER})*$`);

/** The versions of runtimes, proxies and exporters are not the service's. */
const VERSIONS = '__name__=~"target_info|.+_build_info",__name__!~"(go|proxy|envoy|istio|.*exporter|promtail)_.*"';

/** The bucket bounds, as the server spells them, of each metric that it has. */
type Present = ReadonlyMap<string, readonly string[]>;

export function matchersIn(selector: string | undefined): string[] {
  if (selector === undefined) return [];
  const matchers = selector.trim().replace(/^\{(.*)\}$/s, "$1");
  if (SELECTOR.test(matchers)) return [matchers];
  throw new UsageError(`--selector must be label matchers, as in 'cluster="eu",team=~"shop|cart"'.`);
}

/** Fetches the raw samples around a run. */
export class PrometheusSource implements TelemetrySource {
  readonly isLive = true;
  readonly #client: PrometheusClient;
  readonly #names: TelemetryNames;
  readonly #rows: readonly Row[];
  readonly #selector: readonly string[];

  constructor(
    client: PrometheusClient,
    names: TelemetryNames,
    selector: readonly string[],
    ownRows: readonly Convention[],
  ) {
    this.#client = client;
    this.#names = names;
    this.#rows = [...ownRows, ...CONVENTIONS].map((convention) => new Row(convention));
    this.#selector = selector;
  }

  async around(run: PlannedRun): Promise<Telemetry | Silence> {
    try {
      return await this.#fetch(hullOf(run.faults));
    } catch (error) {
      if (error instanceof AnswerTooLargeError) return { reason: error.message };
      throw error;
    }
  }

  async #fetch(faults: Interval): Promise<Telemetry | Silence> {
    const present = await this.#presentAt(faults.from);
    const inUse = this.#rowsFor(present);
    if (inUse.length === 0) return { reason: await this.#whyNoMetric(faults.from) };
    const { from, to } = reachOf(faults);
    const range = { from, to: Math.min(to, Date.now()) };
    const rows = new Map(
      await Promise.all(inUse.map(async (row) => [row, await this.#seriesOf(row, present, range)] as const)),
    );
    const jobs = [...new Set(concatMap(rows.values(), (all) => all.map(({ metric }) => metric.job ?? "")))];
    if (jobs.length === 0) {
      const namespaces = listedNames(this.#names.namespaces);
      return {
        reason: `no series of ${listedNames([...present.keys()])} is of a request in the namespaces ${namespaces}`,
      };
    }
    const [up = [], info = []] = await Promise.all(
      ['__name__="up"', VERSIONS].map((name) => this.#samples([name, anyOf("job", jobs)], range)),
    );
    return countSeries({ rows, up, info }, this.#names, faults);
  }

  async #presentAt(time: number): Promise<Present> {
    const names = this.#rows.flatMap(({ convention }) => [...namesOf(convention), ...bucketsOf(convention)]);
    const found = await this.#client.query(
      `count by (__name__, le) (${this.#braced([anyOf("__name__", names)])})`,
      time,
    );
    const present = new Map<string, string[]>();
    for (const { metric } of found) {
      const { __name__: name = "", le } = metric;
      present.set(name, [...(present.get(name) ?? []), ...(le === undefined ? [] : [le])]);
    }
    return present;
  }

  /** A counter that goes with one of several histograms is read once, with the one that the server has. */
  #rowsFor(present: Present): Row[] {
    const isTimed = ({ convention: { duration } }: Row): boolean =>
      duration !== undefined && (present.has(duration) || present.has(`${duration}_count`));
    const rows = this.#rows.filter((row) => isTimed(row) || present.has(row.convention.requests ?? ""));
    const keyOf = ({ convention: { requests, duration, where, service } }: Row): string =>
      JSON.stringify([requests ?? duration, where, service]);
    const chosen = new Set(firstOfEach([...rows.filter(isTimed), ...rows], keyOf));
    return rows.filter((row) => chosen.has(row));
  }

  async #seriesOf({ convention }: Row, present: Present, range: Interval): Promise<FetchedSeries[]> {
    const { where = {}, namespace: [namespace] = [], unit } = convention;
    const { namespaces } = this.#names;
    const narrowed = [
      ...Object.entries(where).map(([label, pattern]) => `${label}=~${JSON.stringify(pattern)}`),
      ...(namespace && namespaces.length > 0 ? [anyOf(namespace, [...namespaces, "", "unknown"])] : []),
    ];
    const counting = this.#samples([anyOf("__name__", namesOf(convention)), ...narrowed], range);
    const [buckets = ""] = bucketsOf(convention);
    const limits = this.#names.slowLimits().map((limit) => limit / (unit === "ms" ? 1 : 1000));
    const near = limits.map((limit) =>
      (present.get(buckets) ?? [])
        .filter((le) => Number(le) >= limit && Number(le) <= FURTHEST_BOUND * limit)
        .sort((a, b) => Number(a) - Number(b)),
    );
    const at = (bounds: readonly string[]): Promise<FetchedSeries[]> | FetchedSeries[] =>
      bounds.length > 0 ? this.#samples([anyOf("__name__", [buckets]), anyOf("le", bounds), ...narrowed], range) : [];
    const nearest = near.flatMap((bounds) => bounds.filter((le) => Number(le) === Number(bounds[0])));
    const [counts, within] = await Promise.all([counting, at(nearest)]);
    // Services may have buckets of their own, and some may then lack the nearest bound.
    const histograms = counts.filter(({ metric }) => metric.__name__ === `${convention.duration}_count`).length;
    const isEnough = limits.length === 1 && within.length >= histograms;
    return [...counts, ...within, ...(isEnough ? [] : await at(near.flat().filter((le) => !nearest.includes(le))))];
  }

  async #whyNoMetric(time: number): Promise<string> {
    const names = async (matcher: string, when: number): Promise<string[]> => {
      const found = await this.#client.query(`count by (__name__) (${this.#braced([matcher])})`, when);
      return found.flatMap(({ metric }) => metric.__name__ ?? []).sort();
    };
    const likely = await names('__name__=~"up|.*(request|response|call|http|rpc).*_(total|count)"', time);
    const within = this.#selector.length > 0 ? " that match --selector" : "";
    if (likely.length === 0) {
      const now = [...(await this.#presentAt(Date.now())).keys()];
      return now.length > 0
        ? `Prometheus has no samples${within} from that time, although it has ${listedNames(now)} now. The run may be older than its retention`
        : `Prometheus has no samples${within} from that time, and no known metric now. The run may be older than its retention, or of another cluster`;
    }
    const others = likely.filter((name) => name !== "up");
    const found =
      others.length > 0 ? `It has ${listedNames(others)}` : "It has none that looks like a count of requests";
    return `Prometheus has no known metric of requests${within} from that time. ${found}. Describe yours with --metrics`;
  }

  #samples(matchers: readonly string[], { from, to }: Interval): Promise<FetchedSeries[]> {
    return this.#client.query(`${this.#braced(matchers)}[${Math.ceil((to - from) / 1000)}s]`, to);
  }

  #braced(matchers: readonly string[]): string {
    return `{${[...matchers, ...this.#selector].join(",")}}`;
  }
}

function namesOf({ requests, failures, duration }: Convention): string[] {
  const parts = duration === undefined ? [] : ["", "_count", "_sum", "_max"].map((part) => duration + part);
  return [requests ?? [], failures ?? [], parts].flat();
}

function bucketsOf({ duration }: Convention): string[] {
  return duration === undefined ? [] : [`${duration}_bucket`];
}

function anyOf(label: string, values: readonly string[]): string {
  return `${label}=~${JSON.stringify([...new Set(values)].map(escapeRegExp).join("|"))}`;
}
