import { closest } from "fastest-levenshtein";
import { compact, indexBy } from "../../../base/collections.ts";
import { ChaosGraphError } from "../../../base/errors.ts";
import { compareText } from "../../../base/text.ts";
import {
  DEFAULT_SOURCE,
  type DeclaredService,
  type DiscoveredService,
  keyText,
  type MergedService,
  type ServiceDetails,
  type SourceContent,
  type Topology,
} from "../../../model/topology.ts";
import { ServiceNames } from "./names.ts";
import { type Sourced, whereWritten, writtenIn } from "./written.ts";

const DETAILS = [
  "owner",
  "tier",
  "health",
  "check",
  "slow_ms",
  "tolerated_percent",
  "namespace",
  "selector",
  "workload",
  "risks",
  "compose",
] as const;

/**
 * The union of some sources, the same in whatever order they were imported. Throws if written names clash. A written
 * dependency that nothing declares is a mistake in a lone default source, and elsewhere may await a later import.
 */
export function mergeSources(sources: ReadonlyMap<string, SourceContent>, warnings: string[] = []): Topology {
  const ordered = [...sources].sort(([a], [b]) => compareText(a, b));
  const written = writtenIn(ordered);
  // A catalog is closer to a person's word than a manifest, and a manifest than traffic.
  const rank = ({ observed, workload }: DiscoveredService): number => (observed ? 2 : workload ? 1 : 0);
  const discovered = ordered
    .flatMap(([source, content]) => content.discovered.map((entry) => ({ ...entry, source })))
    .sort((a, b) => rank(a) - rank(b));
  const union = new Union(new ServiceNames(written.services, discovered), warnings);
  for (const entry of written.services) union.addWritten(entry);
  for (const entry of discovered) union.addDiscovered(entry);
  for (const entry of discovered) union.addNeeds(entry);
  union.addWrittenNeeds(written.services, sources.size === 1 && sources.has(DEFAULT_SOURCE));
  union.addDiscoveredAliases(discovered);
  return { services: union.services(), experiments: written.experiments };
}

interface Merging {
  details: ServiceDetails;
  readonly aliases: Set<string>;
  readonly sources: Set<string>;
  /** For each dependency, each source's reason. */
  readonly needs: Map<string, Map<string, string>>;
}

class Union {
  readonly #services = new Map<string, Merging>();
  readonly #names: ServiceNames;
  readonly #warnings: string[];

  constructor(names: ServiceNames, warnings: string[]) {
    this.#names = names;
    this.#warnings = warnings;
  }

  addWritten(entry: Sourced<DeclaredService>): void {
    const { details, aliases } = this.#add(entry.name, entry.source, entry);
    for (const alias of entry.aliases) aliases.add(alias);
    for (const key of DETAILS.filter((one) => entry[one] !== undefined && entry[one] !== details[one])) {
      this.#warnings.push(
        `${whereWritten(entry)}: the ${key} of "${entry.name}" stays "${details[key]}", as another source says.`,
      );
    }
  }

  addDiscovered(entry: Sourced<DiscoveredService>): void {
    const key = this.#names.located(entry);
    this.#add(this.#names.of(key), entry.source, { ...entry, namespace: key.namespace });
  }

  addNeeds(entry: Sourced<DiscoveredService>): void {
    const caller = this.#names.located(entry);
    const from = this.#names.of(caller);
    for (const need of entry.needs) {
      const key = this.#names.located(need, caller.namespace);
      const to = this.#names.of(key);
      if (to === from) continue;
      if (entry.where && !this.#services.has(to)) {
        this.#warnings.push(
          `${entry.where}: "${entry.name}" depends on "${to}", which these files do not define. It is added as a service.`,
        );
      }
      this.#add(to, entry.source, { namespace: key.namespace });
      this.#link(from, to, entry.source, need.via);
    }
  }

  addWrittenNeeds(written: readonly Sourced<DeclaredService>[], isAlone: boolean): void {
    const declared = new Set(this.#services.keys());
    for (const entry of written) {
      for (const needed of entry.depends_on) {
        const caller = this.#services.get(entry.name)?.details.namespace;
        const to = this.#names.of(this.#names.located({ name: needed }, caller));
        if (!this.#services.has(to)) {
          const problem = `${whereWritten(entry)}: "${entry.name}" depends on "${needed}", which is not declared.`;
          const nearest = `(the nearest is "${closest(needed, [...declared])}")`;
          // Only an entry that is being imported has a file and a line. A stored one must not block the way.
          if (isAlone && entry.where) {
            throw new ChaosGraphError(
              `${problem} Add a [[service]] for it, or correct the name ${nearest}. If a later import will bring it, give this one a source name`,
            );
          }
          this.#warnings.push(
            `${problem} It is added as a service: import its source, or correct the name ${nearest}.`,
          );
        }
        this.#add(to, entry.source, {});
        this.#link(entry.name, to, entry.source, "declared");
      }
    }
  }

  /** An alias that could mean two services is kept only with a namespace that tells them apart. */
  addDiscoveredAliases(discovered: readonly DiscoveredService[]): void {
    const taken = new Map(
      [...this.#services].flatMap(([name, { aliases }]) => [name, ...aliases].map((one) => [one, name])),
    );
    const claims = discovered.flatMap((entry) => {
      const { name, namespace } = this.#names.located(entry);
      const [service, qualified] = [this.#names.of({ name, namespace }), keyText({ name, namespace })];
      const isShared = this.#names.needsNamespace({ name, namespace });
      const own = service === name || taken.has(qualified) ? [] : isShared ? [qualified] : entry.observed ? [] : [name];
      return [...own, ...entry.aliases].map((alias) => ({
        alias,
        namespace: alias === qualified ? undefined : namespace,
        service,
      }));
    });
    const grant = (alias: string, services: readonly string[]): string[] => {
      const meanings = [...new Set([...services, taken.get(alias) ?? []].flat())].sort();
      if (meanings.length === 1 && !taken.has(alias)) this.#services.get(meanings[0] ?? "")?.aliases.add(alias);
      return meanings;
    };
    for (const [alias, alike] of [...indexBy(claims, (claim) => [claim.alias])].sort(([a], [b]) => compareText(a, b))) {
      if (
        grant(
          alias,
          alike.map(({ service }) => service),
        ).length === 1
      )
        continue;
      for (const [spelling, own] of indexBy(alike, ({ namespace }) => [keyText({ name: alias, namespace })])) {
        const [one, other] = grant(
          spelling,
          own.map(({ service }) => service),
        );
        if (other) this.#warnings.push(`"${spelling}" could mean "${one}" or "${other}", so it is not made an alias.`);
      }
    }
  }

  services(): MergedService[] {
    return [...this.#services]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, { details, aliases, sources, needs }]) => {
        const namespaces = details.namespace ? [] : this.#names.namespacesOf(name);
        if (namespaces.length > 1) {
          const example = keyText({ name, namespace: namespaces[0] });
          this.#warnings.push(
            `"${name}" is in several namespaces, so without one it stands apart. To join it, write its namespace, or an alias such as "${example}".`,
          );
        }
        const reasons = [...needs].map(([needed, bySource]) => {
          const said = [...bySource].sort(([a], [b]) => compareText(a, b));
          return [
            needed,
            { sources: said.map(([source]) => source), via: [...new Set(said.map(([, via]) => via))].join("; ") },
          ] as const;
        });
        return {
          name,
          ...details,
          aliases: [...aliases],
          depends_on: [...needs.keys()].sort(),
          sources: [...sources].sort(),
          reasons: new Map(reasons),
        };
      });
  }

  /** What was said first of a service stands. */
  #add(name: string, source: string, said: ServiceDetails): Merging {
    const service: Merging = this.#services.get(name) ?? {
      details: {},
      aliases: new Set(),
      sources: new Set(),
      needs: new Map(),
    };
    this.#services.set(name, service);
    service.sources.add(source);
    service.details = compact(Object.fromEntries(DETAILS.map((key) => [key, service.details[key] ?? said[key]])));
    return service;
  }

  #link(from: string, to: string, source: string, via: string): void {
    const { needs } = this.#add(from, source, {});
    const reasons = needs.get(to) ?? new Map<string, string>();
    needs.set(to, reasons.set(source, reasons.get(source) ?? via));
  }
}
