import { indexBy } from "../../../base/collections.ts";
import { globOf } from "../../../model/aliases.ts";
import { type DeclaredService, type DiscoveredService, keyText, type ServiceKey } from "../../../model/topology.ts";

/** Decides which of the sources' names mean one service, and what it is called. */
export class ServiceNames {
  readonly #written: ReadonlyMap<string, readonly DeclaredService[]>;
  readonly #globs: {
    readonly service: DeclaredService;
    readonly length: number;
    readonly matches: (name: string) => boolean;
  }[];
  /** The services of manifests, Compose files and catalogs, by name and by alias. */
  readonly #defined: ReadonlyMap<string, readonly DiscoveredService[]>;
  readonly #aliased: ReadonlyMap<string, readonly DiscoveredService[]>;
  readonly #namespaces = new Map<string, Set<string>>();

  constructor(written: readonly DeclaredService[], discovered: readonly DiscoveredService[]) {
    this.#written = indexBy(written, ({ name, aliases }) => [name, ...aliases]);
    this.#globs = written
      .flatMap((service) =>
        service.aliases.flatMap((alias) => {
          const matches = globOf(alias);
          return matches ? { service, length: alias.length, matches } : [];
        }),
      )
      .sort((a, b) => b.length - a.length);
    const defined = discovered.filter(({ observed }) => !observed);
    this.#defined = indexBy(defined, ({ name }) => [name]);
    this.#aliased = indexBy(defined, ({ aliases }) => aliases);
    for (const { name, namespace } of [...written, ...discovered, ...discovered.flatMap(({ needs }) => needs)]) {
      if (namespace) this.#namespaces.set(name, (this.#namespaces.get(name) ?? new Set<string>()).add(namespace));
    }
  }

  /** The namespaces that have a service of this name. */
  namespacesOf(name: string): string[] {
    return [...(this.#namespaces.get(name) ?? [])].sort();
  }

  /** Adds the namespace that a name implies: as in `db.shop` or `shop/db`, its caller's, or else its home. */
  located(key: ServiceKey, caller?: string): ServiceKey {
    const { name } = key;
    if (key.namespace) return key;
    const [bare = "", ending = "", more] = name.includes("/") ? name.split("/").reverse() : name.split(".");
    const isQualified = more === undefined && this.#namespaces.get(bare)?.has(ending) && !this.#defined.has(name);
    if (isQualified) return { name: bare, namespace: ending };
    return { name, namespace: caller && this.#namespaces.get(name)?.has(caller) ? caller : this.#homeOf(name) };
  }

  /** The name in the topology of a service that was discovered or referred to. `key` is `located`. */
  of(key: ServiceKey): string {
    const own = this.#defined.get(key.name)?.filter((service) => isNear(service, key)) ?? [];
    const written = this.#writtenAs(key);
    if (written) return written;
    const owners = this.#aliased.get(key.name)?.filter((service) => isNear(service, key)) ?? [];
    const owner = new Set(owners.map(keyText)).size === 1 ? owners[0] : undefined;
    if (own.length === 0) return owner ? this.of(this.located(owner)) : (this.#coveredBy(key) ?? this.#plain(key));
    const workload = own.find((service) => service.workload);
    if (!workload) return this.#plain(key);
    // People and catalogs may know a workload by another of its names.
    if (owner && !this.#defined.get(owner.name)?.some((service) => service.workload))
      return this.of(this.located(owner));
    const known = workload.aliases.filter((name) => !this.#defined.has(name) && this.#aliased.get(name)?.length === 1);
    return known.map((name) => this.#writtenAs({ name, namespace: key.namespace })).find(Boolean) ?? this.#plain(key);
  }

  #writtenAs(key: ServiceKey): string | undefined {
    const { name, namespace } = key;
    const qualified = namespace && (this.#written.get(keyText(key)) ?? this.#written.get(`${name}.${namespace}`));
    if (qualified) return qualified[0]?.name;
    const named = this.#written.get(name) ?? [];
    const stated = named.find((service) => service.namespace)?.namespace;
    const fits = !namespace || (stated ? stated === namespace : !this.needsNamespace(key));
    return fits ? named[0]?.name : undefined;
  }

  /** A glob gathers the spellings in traffic, but swallows no service that a file defines. */
  #coveredBy(key: ServiceKey): string | undefined {
    const glob = this.#globs.find(({ service, matches }) =>
      matches(key.name) ? isNear(service, key) && !this.needsNamespace(key) : key.namespace && matches(keyText(key)),
    );
    return glob?.service.name;
  }

  #plain(key: ServiceKey): string {
    const { name, namespace } = key;
    return namespace && (this.needsNamespace(key) || this.#written.has(name)) ? `${name}.${namespace}` : name;
  }

  /** Whether the bare name could mean a service of another namespace, so that this one is called `name.namespace`. */
  needsNamespace({ name, namespace }: ServiceKey): boolean {
    return (this.#namespaces.get(name)?.size ?? 0) > 1 && (!namespace || namespace !== this.#homeOf(name));
  }

  /** The only namespace that has a name, or else the only one in which a file defines it. A mention renames no service. */
  #homeOf(name: string): string | undefined {
    const files = [...(this.#defined.get(name) ?? []), ...(this.#written.get(name) ?? [])];
    const defining = new Set(files.flatMap(({ namespace }) => namespace ?? []));
    const [home, other] = defining.size > 0 ? defining : (this.#namespaces.get(name) ?? []);
    return other === undefined ? home : undefined;
  }
}

function isNear(a: ServiceKey, b: ServiceKey): boolean {
  return !a.namespace || !b.namespace || a.namespace === b.namespace;
}
