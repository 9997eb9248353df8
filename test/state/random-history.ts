import fc from "fast-check";
import { mapRun } from "../../src/mapping/map-run.ts";
import { RECOVERY_MARK, runKey } from "../../src/model/run-key.ts";
import { runsInScope } from "../../src/state/scope.ts";
import { Graph } from "../../src/view/graph.ts";
import { RunLog } from "../../src/view/run-log.ts";

// Short histories over few names, so that runs collide: each is one plain fact, from which a test works out its answer.

export const DAY = 86_400_000_000_000n;
export const MAX_AGE = 12;
export const SERVICES = ["a", "b", "c"];

const service = fc.constantFrom(...SERVICES);
const fact = fc.record({
  title: fc.constantFrom("One", "Two"),
  environment: fc.constantFrom("production", "production", undefined),
  faults: fc.uniqueArray(
    fc.record({
      service,
      category: fc.constantFrom("latency", "latency", "outage"),
      ms: fc.constantFrom(undefined, 10, 100, 1000),
    }),
    { minLength: 1, maxLength: 2, selector: (fault) => fault.service },
  ),
  checks: fc.uniqueArray(
    fc.record({
      name: fc.constantFrom("up", "up", "quick"),
      service,
      result: fc.constantFrom("held", "held", "held afterwards", "failed", "came back"),
    }),
    { minLength: 1, maxLength: 2, selector: ({ name, service }) => name + service },
  ),
  interrupted: fc.constantFrom(false, false, false, false, true),
  order: fc.nat(),
});

/** Oldest first, three days apart. `order` is the order of ingest. */
export const histories = fc
  .array(fact, { minLength: 1, maxLength: 14, size: "max" })
  .map((facts) => facts.map((one, at) => ({ ...one, id: `r${at}`, day: 3 * (at + 1), verdict: verdictOf(one) })));

export const days = fc.integer({ min: 0, max: 60 });

function verdictOf({ interrupted, checks }) {
  return interrupted ? "inconclusive" : checks.some(({ result }) => result === "failed") ? "broke" : "passed";
}

const SAMPLES = {
  held: { during: true, after: true },
  "held afterwards": { after: true },
  failed: { during: false, after: false },
  "came back": { during: false, after: true },
};

function runOf({ id, day, title, environment, faults, checks, verdict }) {
  return {
    tool: "manual",
    id,
    title,
    status: { inconclusive: "interrupted", broke: "deviated", passed: "completed" }[verdict],
    started_at_ns: String(BigInt(day) * DAY),
    duration_ms: 1,
    steps: faults.map(({ service, category, ms, size }) => ({
      name: category,
      outcome: "succeeded",
      services: [{ name: service, via: "record" }],
      category,
      size: size ?? (ms && { latency_ms: ms }),
    })),
    checks: checks.flatMap(({ name, service, result }) =>
      Object.entries(SAMPLES[result]).map(([phase, passed]) => ({
        name,
        phase,
        passed,
        services: [{ name: service, via: "record" }],
      })),
    ),
    rollbacks: [],
    target: environment && { environment },
  };
}

/** The view that a server would hold after ingesting the runs one at a time. */
export function graphOfFacts(facts) {
  let log = new RunLog();
  for (const fact of facts.toSorted((a, b) => a.order - b.order)) {
    const { outline } = mapRun(runOf(fact));
    const recovery = fact.recovery_s === undefined ? "" : RECOVERY_MARK + Math.round(fact.recovery_s * 1000);
    log = log.with([
      { digest: JSON.stringify(outline), outline, keys: runKey(BigInt(fact.day) * DAY, fact.id) + recovery },
    ]);
  }
  return new Graph(log, { nodes: [], edges: [], meta: {} });
}

export const scopeOn = (graph, day) => runsInScope(graph, { asOf: BigInt(day) * DAY, maxAgeDays: MAX_AGE });

/** Whether `later` left out some fault of `earlier`, or is known to have applied less of it. */
export function fallsShort(later, earlier) {
  const same = (one, other) => one.service === other.service && one.category === other.category;
  return earlier.faults.some((fault) => {
    const there = later.faults.filter(({ service }) => service === fault.service);
    const moved = later.faults.filter((one) => !earlier.faults.some((other) => same(one, other)));
    const alike = (there.length > 0 ? there : moved).filter(
      (one) => one.category === fault.category || (one.ms && fault.ms),
    );
    const sized = alike.filter(({ ms }) => ms && fault.ms);
    return (sized.length > 0 ? sized : alike).every(({ ms }) => ms < fault.ms);
  });
}

export const sameTrack = (one, other) => one.title === other.title && one.environment === other.environment;
