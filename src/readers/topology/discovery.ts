import { compact, indexBy } from "../../base/collections.ts";
import { compareText } from "../../base/text.ts";
import type { DeclaredService } from "../../model/topology.ts";
import type { Placed } from "./declarations.ts";

type Service = Placed<DeclaredService>;

/**
 * Adds services from files that were written for other ends, and so are held to less than a topology file: they may
 * repeat a service, share an alias, or lean on something defined elsewhere. What a topology file declares wins.
 */
export function withDiscovered(
  declared: readonly Service[],
  discovered: readonly Service[],
  warnings: string[],
): Service[] {
  const aliased = new Map(declared.flatMap(({ name, aliases }) => aliases.map((alias) => [alias, name])));
  const nameOf = (name: string): string => aliased.get(name) ?? name;
  const services = new Map(declared.map((service) => [service.name, service]));
  // A name that is declared twice stays in twice, to be refused with both its places.
  const repeated = declared.filter((service) => services.get(service.name) !== service);

  for (const service of discovered) {
    const name = nameOf(service.name);
    const known = services.get(name) ?? { ...service, name, depends_on: [], aliases: [] };
    const depends_on = [...known.depends_on, ...service.depends_on.map(nameOf).filter((other) => other !== name)];
    services.set(name, compact({ ...known, owner: known.owner ?? service.owner, depends_on }));
  }
  for (const { name, depends_on, place } of discovered) {
    for (const missing of new Set(depends_on.map(nameOf).filter((other) => !services.has(other)))) {
      warnings.push(
        `${place}: "${name}" depends on "${missing}", which these files do not define. It is added as a service.`,
      );
      services.set(missing, { name: missing, depends_on: [], aliases: [], place });
    }
  }
  for (const [alias, users] of [...indexBy(discovered, ({ aliases }) => aliases)].sort(([a], [b]) =>
    compareText(a, b),
  )) {
    const meanings = new Set(users.map(({ name }) => nameOf(name)));
    if (services.has(alias) || aliased.has(alias)) meanings.add(nameOf(alias));
    const [name = "", other] = [...meanings].sort();
    const service = services.get(name);
    if (other) warnings.push(`"${alias}" could mean "${name}" or "${other}", so it is not made an alias.`);
    else if (service && nameOf(alias) !== name)
      services.set(name, { ...service, aliases: [...service.aliases, alias] });
  }
  return [...repeated, ...services.values()];
}
