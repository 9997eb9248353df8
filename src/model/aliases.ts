import picomatch from "picomatch";
import { BoundedCache } from "../base/cache.ts";
import { sha256 } from "../base/digest.ts";
import { compareText } from "../base/text.ts";
import { fitsWildcard } from "../base/wildcard.ts";
import { type GraphNode, idOf, nameOf } from "./graph.ts";
import type { Hit } from "./outline.ts";
import type { DeclaredExperiment } from "./topology.ts";

type Spellings = readonly [service: string, aliases: readonly string[]];

interface Glob {
  readonly pattern: string;
  readonly service: string;
  readonly matches: (spelling: string) => boolean;
}

/** What a topology says about the names in runs: which service or experiment each stands for. */
export class Aliases {
  /** The ids of the experiments that count toward no state. */
  readonly retired: ReadonlySet<string>;
  readonly #titles = new Map<string, string>();
  readonly #titlePatterns: (readonly [pattern: string, experiment: string])[];
  readonly #watches = new Map<string, readonly string[]>();
  readonly #exact = new Map<string, string>();
  readonly #globs: Glob[] = [];

  constructor(services: readonly Spellings[], experiments: readonly DeclaredExperiment[]) {
    for (const [service, aliases] of services) {
      for (const pattern of aliases) {
        this.#exact.set(pattern, service);
        // The brackets of `[::1]:80` are an address's own.
        if (!/[*?{]|.\[/.test(pattern)) continue;
        this.#globs.push({ pattern, service, matches: picomatch(pattern, { dot: true, nonegate: true }) });
      }
    }
    // A declared service keeps its own name, though another's glob may cover it.
    for (const [service] of services) this.#exact.set(nameOf(service), service);
    this.#globs.sort((a, b) => b.pattern.length - a.pattern.length || compareText(a.pattern, b.pattern));

    for (const { title, aliases, watches } of experiments) {
      const id = idOf("experiment", title);
      for (const spelling of [...aliases, title]) this.#titles.set(idOf("experiment", spelling), id);
      if (watches) this.#watches.set(id, watches);
    }
    this.#titlePatterns = experiments
      .flatMap(({ title, aliases }) => aliases.map((alias) => [alias, idOf("experiment", title)] as const))
      .filter(([alias]) => alias.includes("*"))
      .sort(([a], [b]) => b.length - a.length || compareText(a, b));
    this.retired = new Set(experiments.filter(({ retired }) => retired).map(({ title }) => idOf("experiment", title)));
  }

  /** The most specific alias wins: `namespace/name`, `host:port`, the name, then the longest glob. */
  service(hit: Omit<Hit, "via">): string {
    return this.declaredService(hit) ?? hit.service;
  }

  /** The same, or nothing if the topology does not know the service by any of its spellings. */
  declaredService({ service, namespace, endpoint }: Omit<Hit, "via">): string | undefined {
    const name = nameOf(service);
    const qualified = namespace === undefined ? undefined : `${namespace}/${name}`;
    for (const spelling of [qualified, endpoint, name]) {
      const declared = spelling === undefined ? undefined : this.#exact.get(spelling);
      if (declared) return declared;
    }
    const glob = this.#globs.find(({ pattern, matches }) => {
      const fuller = pattern.includes("/") ? qualified : pattern.includes(":") ? endpoint : undefined;
      return matches(name) || (fuller !== undefined && matches(fuller));
    });
    return glob?.service;
  }

  /** A title that is spelt out wins, then the longest pattern. */
  experiment(id: string): string {
    return (
      this.#titles.get(id) ?? this.#titlePatterns.find(([pattern]) => fitsWildcard(pattern, nameOf(id)))?.[1] ?? id
    );
  }

  /** The services that the topology says an experiment watches, for its checks that name none. */
  watchedBy(experiment: string): Hit[] {
    return (this.#watches.get(experiment) ?? []).map((name) => ({
      service: this.service({ service: idOf("service", name) }),
      via: "watches",
    }));
  }
}

const kept = new BoundedCache<Aliases>(8);

/** The same object for as long as the topology says the same, so that what was resolved with it stays resolved. */
export function aliasesOf(nodes: readonly GraphNode[], experiments = "[]"): Aliases {
  const services = nodes
    .filter(({ kind, attrs }) => kind === "service" && attrs.declared)
    .map(({ id, attrs }): Spellings => [id, Array.isArray(attrs.aliases) ? attrs.aliases.map(String) : []])
    .sort(([a], [b]) => compareText(a, b));
  return kept.remember(
    sha256(JSON.stringify(services) + experiments),
    () => new Aliases(services, JSON.parse(experiments)),
  );
}
