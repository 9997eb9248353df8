import picomatch from "picomatch";
import { BoundedCache } from "../base/cache.ts";
import { append } from "../base/collections.ts";
import { sha256 } from "../base/digest.ts";
import { compareText } from "../base/text.ts";
import { fitsWildcard } from "../base/wildcard.ts";
import { type GraphNode, idOf, nameOf } from "./graph.ts";
import type { Hit } from "./outline.ts";
import { clusterService, type DeclaredExperiment, keyText, type ServiceKey } from "./topology.ts";

type Spellings = readonly [service: string, aliases: readonly string[], namespace?: string, urls?: ServiceUrls];

/** The two URLs that a topology may give a service. */
export interface ServiceUrls {
  readonly health?: unknown;
  readonly check?: unknown;
}

interface Glob {
  readonly pattern: string;
  readonly service: string;
  readonly matches: (spelling: string) => boolean;
}

/** A test for what an alias covers, if it is a glob. The brackets of `[::1]:80` are an address's own. */
export function globOf(alias: string): ((spelling: string) => boolean) | undefined {
  return /[*?{]|.\[/.test(alias) ? picomatch(alias, { dot: true, nonegate: true }) : undefined;
}

/** What a topology says about the names in runs: which service or experiment each stands for. */
export class Aliases {
  /** The ids of the experiments that count toward no state at any date. */
  readonly retiredWithoutDate: ReadonlySet<string>;
  readonly retirements: readonly DeclaredExperiment[];
  readonly #retiredByDay = new BoundedCache<ReadonlySet<string>>(64);
  readonly #titles = new Map<string, string>();
  readonly #titlePatterns: (readonly [pattern: string, experiment: string])[];
  readonly #watches = new Map<string, readonly string[]>();
  readonly #exact = new Map<string, string>();
  readonly #namespaces = new Map<string, string>();
  readonly #urls = new Map<string, ServiceUrls | undefined>();
  /** The services that have a namespace, by their names without it. */
  readonly #byBareName = new Map<string, string[]>();
  readonly #globs: Glob[] = [];

  constructor(services: readonly Spellings[], experiments: readonly DeclaredExperiment[]) {
    for (const [service, aliases, namespace, urls] of services) {
      this.#urls.set(service, urls);
      if (namespace) this.#namespaces.set(service, namespace);
      for (const pattern of aliases) {
        this.#exact.set(pattern, service);
        const matches = globOf(pattern);
        if (matches) this.#globs.push({ pattern, service, matches });
      }
    }
    for (const [service] of this.#namespaces) append(this.#byBareName, this.#bareName(service), service);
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
    this.retirements = experiments.filter(({ retired }) => retired);
    this.retiredWithoutDate = this.retiredOn("");
  }

  /** The ids of the experiments that count toward no state on a day such as `2026-03-01`. */
  retiredOn(day: string): ReadonlySet<string> {
    const ids = (): string[] =>
      this.retirements
        .filter(({ retired }) => retired === true || retired <= day)
        .map(({ title }) => idOf("experiment", title));
    return this.#retiredByDay.remember(day, () => new Set(ids()));
  }

  /** Those that do not count today. */
  get retired(): ReadonlySet<string> {
    return this.retiredOn(new Date(Date.now()).toISOString().slice(0, 10));
  }

  /** The most specific alias wins: `namespace/name`, `host:port`, the name, then the longest glob. */
  service(hit: Omit<Hit, "via">): string {
    const declared = this.declaredService(hit);
    if (declared) return declared;
    // The topology's `db` is in another namespace, so this one becomes `db.shop`.
    return this.#namespaces.has(hit.service) ? `${hit.service}.${hit.namespace}` : hit.service;
  }

  /** The same for a name that comes with no namespace or address. */
  serviceCalled(name: string): string {
    return this.#exact.get(name) ?? this.service({ service: idOf("service", name) });
  }

  /** As `service`, or nothing if the topology does not know the service by any of its spellings. */
  declaredService({ service, namespace, endpoint }: Omit<Hit, "via">): string | undefined {
    const name = nameOf(service);
    return this.#spelt({ name, namespace }, endpoint) ?? this.#atClusterHost(name, namespace);
  }

  /**
   * The declared services with the same name as `service` in another namespace, such as `db` for `db.shop`.
   * They may be the same service. None if the topology gives it a namespace of its own.
   */
  namesakesOf(service: string): readonly string[] {
    if (this.#namespaces.has(service)) return [];
    const name = nameOf(service);
    const spellings = this.#exact.has(name) ? [name] : [name, name.replace(/\.[^.]+$/, "")];
    const found = spellings.flatMap((one) => [this.#exact.get(one) ?? [], this.#byBareName.get(one) ?? []].flat());
    return [...new Set(found)].filter((other) => this.#namespaces.has(other));
  }

  urlsOf(service: string): ServiceUrls | undefined {
    return this.#urls.get(service);
  }

  #bareName(service: string): string {
    const [name, ending] = [nameOf(service), `.${this.#namespaces.get(service)}`];
    return name.endsWith(ending) ? name.slice(0, -ending.length) : name;
  }

  #spelt(key: ServiceKey, endpoint?: string): string | undefined {
    const { name, namespace } = key;
    const qualified = namespace === undefined ? undefined : keyText(key);
    for (const spelling of [qualified, endpoint]) {
      const declared = spelling === undefined ? undefined : this.#exact.get(spelling);
      if (declared) return declared;
    }
    // A service that has a namespace answers to bare names in that namespace alone.
    const isNear = (service: string): boolean =>
      !namespace || (this.#namespaces.get(service) ?? namespace) === namespace;
    const named = this.#exact.get(name);
    if (named && isNear(named)) return named;
    const glob = this.#globs.find(({ pattern, matches, service }) => {
      const fuller = pattern.includes("/") ? qualified : pattern.includes(":") ? endpoint : undefined;
      return (matches(name) && isNear(service)) || (fuller !== undefined && matches(fuller));
    });
    return glob?.service ?? (namespace && this.#exact.get(`${name}.${namespace}`));
  }

  /** `db.shop`, `db.shop.svc.acme.internal`, and `db-0.db`, a pod behind a headless Service. */
  #atClusterHost(host: string, from: string | undefined): string | undefined {
    const full = clusterService(host);
    if (full) return this.#spelt(full);
    const [, pod, name, namespace] = /^(?:([^.]+-\d+)\.)?([^.]+)(?:\.([^.]+))?$/.exec(host) ?? [];
    if (!name || !(pod || namespace)) return undefined;
    const declared = this.#spelt({ name, namespace: namespace ?? from });
    // Without `.svc`, only the topology can tell `db.shop` from `stripe.com`.
    const isInCluster = !namespace || (declared && this.#namespaces.get(declared) === namespace);
    return isInCluster ? declared : undefined;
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
      service: this.serviceCalled(name),
      via: "watches",
    }));
  }
}

const kept = new BoundedCache<Aliases>(8);

/** The same object for as long as the topology says the same, so that what was resolved with it stays resolved. */
export function aliasesOf(nodes: readonly GraphNode[], experiments = "[]"): Aliases {
  const services = nodes
    .filter(({ kind, attrs }) => kind === "service" && attrs.declared)
    .map(
      ({ id, attrs: { aliases, namespace, health, check } }): Spellings => [
        id,
        Array.isArray(aliases) ? aliases.map(String) : [],
        typeof namespace === "string" ? namespace : undefined,
        { health, check },
      ],
    )
    .sort(([a], [b]) => compareText(a, b));
  return kept.remember(
    sha256(JSON.stringify(services) + experiments),
    () => new Aliases(services, JSON.parse(experiments)),
  );
}
