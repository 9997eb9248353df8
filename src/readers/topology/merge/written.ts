import { compact, indexBy } from "../../../base/collections.ts";
import { ChaosGraphError } from "../../../base/errors.ts";
import type { DeclaredExperiment, DeclaredService, Located, SourceContent } from "../../../model/topology.ts";

export type NamedSource = readonly [name: string, content: SourceContent];

/** An entry with its source, and its place in a file or else that source. */
export type Sourced<Entry> = Located<Entry> & { readonly source: string };

export function whereWritten({ where, source }: Sourced<object>): string {
  return where ?? `source ${source}`;
}

/** What people wrote, in all sources. Throws unless every name means one thing. */
export function writtenIn(sources: readonly NamedSource[]): {
  services: Sourced<DeclaredService>[];
  experiments: DeclaredExperiment[];
} {
  const services = sources.flatMap(([source, { written }]) => written.map((entry) => ({ ...entry, source })));
  const experiments = sources.flatMap(([source, content]) =>
    content.experiments.map((entry) => ({ ...entry, source })),
  );
  refuseSharedNames("service", services, ({ name }) => name);
  refuseSharedNames("experiment", experiments, ({ title }) => title);
  return {
    services,
    experiments: [...indexBy(experiments, ({ title }) => [title]).values()].map((alike) =>
      alike.map(bare).reduce(joined),
    ),
  };
}

function bare({ where: _, source: __, ...experiment }: Sourced<DeclaredExperiment>): DeclaredExperiment {
  return experiment;
}

function joined(a: DeclaredExperiment, b: DeclaredExperiment): DeclaredExperiment {
  return compact({
    title: a.title,
    aliases: [...new Set([...a.aliases, ...b.aliases])],
    retired: a.retired || b.retired,
    watches: (a.watches ?? b.watches) && [...new Set([...(a.watches ?? []), ...(b.watches ?? [])])],
  });
}

/** Two sources may each describe one thing, but one source may not do so twice. */
function refuseSharedNames<Entry extends Sourced<{ aliases: readonly string[] }>>(
  what: string,
  entries: readonly Entry[],
  nameOf: (entry: Entry) => string,
): void {
  const owners = new Map<string, Entry>();
  for (const entry of entries) {
    for (const name of new Set([nameOf(entry), ...entry.aliases])) {
      const owner = owners.get(name);
      if (owner && (owner.source === entry.source || nameOf(owner) !== nameOf(entry))) {
        throw new ChaosGraphError(
          `${whereWritten(entry)}: "${name}" already names the ${what} "${nameOf(owner)}" (${whereWritten(owner)}). Remove or rename one`,
        );
      }
      owners.set(name, entry);
    }
  }
}
