import { compareText } from "../../base/text.ts";
import type { DeclaredService } from "../../model/topology.ts";
import type { Declarations, Placed } from "./declarations.ts";

type Service = Placed<DeclaredService>;

/**
 * Adds services from files that were written for other ends, and so are held to less than a topology file: they may
 * repeat a service, share an alias, or lean on something defined elsewhere. What a topology file declares wins.
 */
export function addDiscovered(discovered: readonly Service[], found: Declarations): void {
  const spellings = new Map(found.services.flatMap(({ name, aliases }) => aliases.map((alias) => [alias, name])));
  const nameOf = (name: string): string => spellings.get(name) ?? name;
  const places = new Map(found.services.map(({ name }, index) => [name, index]));
  const add = (service: Service): void => void places.set(service.name, found.services.push(service) - 1);

  for (const service of discovered) {
    const name = nameOf(service.name);
    const depends_on = service.depends_on.map(nameOf).filter((other) => other !== name);
    const index = places.get(name) ?? -1;
    const known = found.services[index];
    if (!known) add({ ...service, name, depends_on, aliases: [] });
    else {
      const owner = known.owner ?? service.owner;
      found.services[index] = { ...known, owner, depends_on: [...known.depends_on, ...depends_on] };
    }
  }
  for (const { name, depends_on, place } of discovered) {
    for (const missing of new Set(depends_on.map(nameOf).filter((other) => !places.has(other)))) {
      found.warnings.push(
        `${place}: "${name}" depends on "${missing}", which these files do not define. It is added as a service.`,
      );
      add({ name: missing, depends_on: [], aliases: [], place });
    }
  }

  const claims = new Map<string, Set<string>>();
  for (const { name, aliases } of discovered) {
    for (const alias of aliases) claims.set(alias, (claims.get(alias) ?? new Set<string>()).add(nameOf(name)));
  }
  for (const [alias, claimants] of [...claims].sort(([a], [b]) => compareText(a, b))) {
    if (places.has(alias) || spellings.has(alias)) claimants.add(nameOf(alias));
    const [name = "", other] = [...claimants].sort();
    const index = places.get(name) ?? -1;
    const service = found.services[index];
    if (other) found.warnings.push(`"${alias}" could mean "${name}" or "${other}", so it is not made an alias.`);
    else if (service && nameOf(alias) !== name) {
      found.services[index] = { ...service, aliases: [...service.aliases, alias] };
    }
  }
}
