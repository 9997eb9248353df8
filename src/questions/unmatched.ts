import { isLoopback } from "../mapping/services/address.ts";
import type { Aliases } from "../model/aliases.ts";
import { nameOf } from "../model/graph.ts";
import type { Hit, Outline } from "../model/outline.ts";
import { keyText } from "../model/topology.ts";
import { nearest } from "../view/lookup.ts";

/** Each search reads every declared name. */
const MOST_SEARCHES = 200;

export interface UnmatchedService {
  readonly service: string;
  readonly nearest?: string;
  /** What to add to the aliases of the service that was meant. */
  readonly alias: string;
}

/** The services that runs hit or watched and that the topology does not know, by any of their spellings. */
export function unmatchedServices(
  outlines: Iterable<Outline>,
  aliases: Aliases,
  declared: readonly string[],
): UnmatchedService[] {
  const found = new Map<string, { service: string; hit: Hit }>();
  for (const { experiment, injections, targets = [], checks = [] } of outlines) {
    if (aliases.retired.has(aliases.experiment(experiment))) continue;
    const watched = checks.flatMap(({ services }) => services);
    for (const hit of [...injections.flatMap(({ hits }) => hits), ...targets, ...watched]) {
      if (aliases.declaredService(hit)) continue;
      const [service, name] = [aliases.service(hit), nameOf(hit.service)];
      // A bare name would not do for another namespace, and would take in every port of a loopback host.
      const alias =
        service !== hit.service
          ? keyText({ name, namespace: hit.namespace })
          : isLoopback({ name })
            ? (hit.endpoint ?? name)
            : name;
      found.set(alias, { service, hit });
    }
  }
  return [...found.keys()].sort().flatMap((alias, at) => {
    const { service, hit } = found.get(alias) ?? {};
    if (!service || !hit) return [];
    const near =
      at < MOST_SEARCHES && !isLoopback({ name: nameOf(hit.service) })
        ? nearestDeclared(hit.service, declared)
        : undefined;
    return { service, ...(near && { nearest: near }), alias };
  });
}

/** Runs tend to add to a name, as in `docker-redis-1`, which no count of edits would find near `redis`. */
function nearestDeclared(id: string, declared: readonly string[]): string | undefined {
  const words = (name: string): string => `-${nameOf(name).toLowerCase().replace(/[._]/g, "-")}-`;
  const spelt = words(id);
  const [contained] = declared.filter((name) => spelt.includes(words(name))).sort((a, b) => b.length - a.length);
  return contained ?? nearest(id, declared)[0];
}
