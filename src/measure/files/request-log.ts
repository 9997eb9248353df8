import { derived } from "../../base/cache.ts";
import { append, concatMap, countLeading } from "../../base/collections.ts";
import type { RequestCounts, Stretch, Timeline } from "../counts.ts";
import { type Interval, joined } from "../intervals.ts";
import type { TelemetryNames } from "../names.ts";

const SECOND = 1000;
/** A file with no request at all for so long was not recording. */
const LONGEST_SILENCE_MS = 60_000;

type Whose = Pick<RequestCounts, "service" | "caller" | "version" | "site">;

interface Counted extends Whose {
  readonly slow_ms: number;
  /** Each second's place in the lists below. An object for each second would be millions of them. */
  readonly places: Map<number, number>;
  readonly requests: number[];
  readonly bad: number[];
  readonly total_ms: number[];
}

/** Counts single requests by the second in which each began, for one kind of file. */
export class RequestLog {
  readonly origin: string;
  readonly #names: TelemetryNames;
  /** By service and caller, one for each version and site. */
  readonly #counted = new Map<string, Map<string | undefined, Counted[]>>();
  readonly #covered: Interval[] = [];
  /** For each second of the current file in which anything began, the latest end. */
  readonly #busy = new Map<number, number>();
  readonly #wanted: readonly Interval[];

  /** Only the seconds that begin in the `wanted` times are counted, since a day's files hold many that no run needs. */
  constructor(origin: string, names: TelemetryNames, wanted: readonly Interval[]) {
    this.origin = origin;
    this.#names = names;
    this.#wanted = joined(wanted);
  }

  /** Notes that the current file was recording then. */
  saw(start_ms: number, duration_ms: number): void {
    const [at, end] = [Math.floor(start_ms / SECOND), start_ms + duration_ms];
    if (end > (this.#busy.get(at) ?? 0)) this.#busy.set(at, Math.max(end, (at + 1) * SECOND));
  }

  endFile(): void {
    this.#covered.push(
      ...joined(
        [...this.#busy].map(([at, to]) => ({ from: at * SECOND, to })),
        LONGEST_SILENCE_MS,
      ),
    );
    this.#busy.clear();
  }

  add(whose: Whose, start_ms: number, duration_ms: number, failed: boolean): void {
    const at = Math.floor(start_ms / SECOND);
    const next = this.#wanted[countLeading(this.#wanted, ({ to }) => to < at * SECOND)];
    if (!next || at * SECOND < next.from) return;
    const { service, caller, version, site } = whose;
    const byCaller = this.#counted.get(service) ?? new Map<string | undefined, Counted[]>();
    let own = byCaller.get(caller)?.find((one) => one.version === version && one.site === site);
    if (!own) {
      const { slow_ms } = this.#names.limitsOf(service);
      own = { service, caller, version, site, slow_ms, places: new Map(), requests: [], bad: [], total_ms: [] };
      append(byCaller, caller, own);
      this.#counted.set(service, byCaller);
    }
    const { places, requests, bad, total_ms } = own;
    const place = places.get(at) ?? places.size;
    if (place === places.size) places.set(at, place);
    requests[place] = (requests[place] ?? 0) + 1;
    bad[place] = (bad[place] ?? 0) + Number(failed || duration_ms > own.slow_ms);
    total_ms[place] = (total_ms[place] ?? 0) + duration_ms;
  }

  /** When the files were recording. One may follow another after a short break. */
  covered(): Interval[] {
    return joined(this.#covered, 2 * SECOND);
  }

  /** Those that have requests in the seconds that begin within `reach`. */
  countsWithin(reach: Interval): RequestCounts[] {
    const [{ origin }, covered] = [this, this.covered()];
    const all = concatMap(this.#counted.values(), (byCaller) => [...byCaller.values()].flat());
    return concatMap(all, (counted) => {
      const { service, caller, version, site } = counted;
      const stretches = stretchesOf(counted, reach);
      const calm = stretches.every(({ bad }) => bad === 0);
      const timeline = (): Timeline => ({ stretches, covered });
      return stretches.length > 0 ? [{ service, caller, version, site, origin, lag_ms: 0, calm, timeline }] : [];
    });
  }
}

/** Sorted once, so it must not be asked for before the last request is added. */
const secondsOf = derived(({ places }: Counted) => Float64Array.from(places.keys()).sort());

function stretchesOf(counted: Counted, reach: Interval): Stretch[] {
  const seconds = secondsOf(counted);
  const firstFrom = (time: number): number => countLeading(seconds, (at) => at * SECOND < time);
  const stretches: Stretch[] = [];
  for (const at of seconds.subarray(firstFrom(reach.from), firstFrom(reach.to))) {
    const place = counted.places.get(at) ?? 0;
    const requests = counted.requests[place] ?? 0;
    const bad = counted.bad[place] ?? 0;
    const total_ms = counted.total_ms[place] ?? 0;
    stretches.push({ from: at * SECOND, to: (at + 1) * SECOND, requests, bad, timed: requests, total_ms, rough: 0 });
  }
  return stretches;
}
