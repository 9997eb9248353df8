import { firstOfEach, slice } from "../base/collections.ts";
import type { InstalledPlugins } from "../model/plugins.ts";
import type { Category } from "../model/run.ts";
import { PROOF_STATES, type ProofState, type ServiceState } from "../model/states.ts";
import { runsOfTrack } from "../state/breaks.ts";
import { stopOf } from "../state/cadence.ts";
import { proofsOf, provedWatchers, stateOfPair } from "../state/proofs.ts";
import { type ScopedRuns, servicesAimedAt } from "../state/scope.ts";
import { coverageOf, type OpenFailure, type ShownServiceState, stateOfService } from "../state/service-state.ts";
import { dependenciesOf } from "../view/dependency-graph.ts";
import { trackKey } from "../view/place.ts";
import { type Dependency, dependenciesFrom } from "./dependencies.ts";
import { type History, historiesOf } from "./history.ts";
import { type Recommendation, recommendations } from "./recommend.ts";

/** All that bears on one service. Each list is worst first. */
export interface ServiceAccount {
  readonly shown: ShownServiceState;
  /** The newest failure of each open break. */
  readonly breaks: readonly OpenFailure[];
  /** The categories of fault that were applied to it. */
  readonly ownFaults: ReadonlyMap<Category, ServiceState>;
  readonly dependencies: readonly Dependency[];
  /** Those that the topology says need it directly, and those that fell when it was hit. */
  readonly dependents: readonly { readonly service: string; readonly state: ProofState }[];
  readonly experiments: readonly (History & { readonly hits: boolean; readonly stopped: boolean })[];
  readonly next: readonly Recommendation[];
}

export function accountOfService(
  scoped: ScopedRuns,
  service: string,
  installed: InstalledPlugins,
  now: bigint,
): ServiceAccount {
  const shown = stateOfService(scoped, service);
  const fallen = provedWatchers(scoped, service).filter((from) =>
    proofsOf(scoped, from, service).some(({ fell }) => fell),
  );
  const dependents = new Set([...(dependenciesOf(scoped.graph).neededBy.get(service) ?? []), ...fallen]);
  dependents.delete(service);
  return {
    shown,
    breaks: firstOfEach(shown.breaks, ({ run }) => trackKey(run.series.outline)),
    ownFaults: new Map(
      [...coverageOf(scoped, service)].flatMap(([category, { state }]) =>
        state === "untested" ? [] : [[category, state] as const],
      ),
    ),
    dependencies: dependenciesFrom(scoped, service),
    dependents: [...dependents]
      .map((from) => ({ service: from, state: stateOfPair(proofsOf(scoped, from, service)) }))
      .sort((a, b) => PROOF_STATES.indexOf(a.state) - PROOF_STATES.indexOf(b.state)),
    experiments: historiesOf(scoped, { service }).map((history) => ({
      ...history,
      hits: history.latest.some(({ series }) => servicesAimedAt(series.outline).includes(service)),
      stopped: history.places.every(({ run }) => stopOf(scoped, runsOfTrack(scoped, run), now)),
    })),
    next: slice(recommendations(scoped, installed, { service }), 0, 1),
  };
}
