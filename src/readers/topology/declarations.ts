import { closest } from "fastest-levenshtein";
import { ChaosGraphError } from "../../base/errors.ts";
import { compareText } from "../../base/text.ts";
import type { DeclaredExperiment, DeclaredService, Topology } from "../../model/topology.ts";
import { undecodableName } from "../../parse/text.ts";

/** `place` names the file and the line. */
export type Placed<Entry> = Entry & { readonly place: string };

/** What a source's files declare, before it is checked as a whole. */
export interface Declarations {
  readonly services: readonly Placed<DeclaredService>[];
  readonly experiments?: readonly Placed<DeclaredExperiment>[];
}

/** A warning for each entry with an undecodable byte in one of its names. */
export function undecodableNames({ services, experiments = [] }: Declarations): string[] {
  return [...services, ...experiments].flatMap(({ place, ...entry }) => {
    const problem = undecodableName(entry);
    return problem ? `${place}: ${problem}. Save the file as UTF-8, and import it again.` : [];
  });
}

/** Throws unless every name means one thing and every dependency is declared. */
export function topologyOf({ services, experiments = [] }: Declarations): Topology {
  refuseSharedNames("service", services, ({ name }) => name);
  refuseSharedNames("experiment", experiments, ({ title }) => title);
  const names = new Set(services.map(({ name }) => name));
  for (const { name, depends_on, place } of services) {
    const unknown = depends_on.find((dependency) => !names.has(dependency));
    if (unknown === undefined) continue;
    throw new ChaosGraphError(
      `${place}: "${name}" depends on "${unknown}", which is not declared. ` +
        `Add a [[service]] for it, or correct the name (the nearest is "${closest(unknown, [...names])}")`,
    );
  }
  return {
    services: services
      .map(({ place: _, ...service }) => ({ ...service, depends_on: [...new Set(service.depends_on)].sort() }))
      .sort((a, b) => compareText(a.name, b.name)),
    experiments: experiments.map(({ place: _, ...experiment }) => experiment),
  };
}

function refuseSharedNames<Entry extends Placed<{ aliases: readonly string[] }>>(
  what: string,
  entries: readonly Entry[],
  nameOf: (entry: Entry) => string,
): void {
  const owners = new Map<string, Entry>();
  for (const entry of entries) {
    for (const name of new Set([nameOf(entry), ...entry.aliases])) {
      const owner = owners.get(name);
      if (owner) {
        throw new ChaosGraphError(
          `${entry.place}: "${name}" already names the ${what} "${nameOf(owner)}" (${owner.place}). Remove or rename one`,
        );
      }
      owners.set(name, entry);
    }
  }
}
