import { firstOfEach } from "../../base/collections.ts";
import type { RunKey } from "../../model/run-key.ts";
import { trackKey } from "../../view/place.ts";
import type { RunRef } from "../../view/series.ts";
import { isOpenFailure } from "../breaks.ts";
import { type Build, failuresCatching, hasEverCaught, runsOnBuild, unclearedOnBuild } from "../builds.ts";
import { broke, type ScopedRuns } from "../scope.ts";
import type { Finding } from "./findings.ts";

// What `--build` adds to the gate: only passes on the build count, and bad news stands whatever its build.

/** How one requirement stands: what is lacking, and the runs that speak for it. */
export interface Assessment {
  readonly findings: readonly Finding[];
  readonly runs: readonly RunRef[];
}

interface Evidence {
  /** The newest run of each series that meets it, on any build. */
  readonly passes: readonly RunRef[];
  /** The same for those that tried to, and fell short. */
  readonly misses: readonly RunRef[];
  readonly stale: (pass: RunRef) => Finding;
  readonly lacking: (toRepeat: RunRef) => Finding;
}

/** Rolling 1.6.0 back to 1.5.0 can clear a break, but 1.6.0 is as broken as it was. Open breaks have findings anyway. */
export function breaksOfBuild(scoped: ScopedRuns, build: Build): Finding[] {
  return unclearedOnBuild(scoped, failuresCatching(scoped, build.service), build)
    .filter((run) => !isOpenFailure(scoped, run))
    .map((run) => ({
      kind: "broke",
      identity: trackOf(run),
      service: build.service,
      run,
      build,
      onlyOnBuild: true,
      scoped,
    }));
}

export function onBuild(
  scoped: ScopedRuns,
  build: Build,
  freshFrom: RunKey,
  onAnyBuild: Assessment,
  { passes, misses, stale, lacking }: Evidence,
): Assessment {
  const runs = firstOfEach(runsOnBuild(scoped, passes, build), trackOf);
  const missed = unclearedOnBuild(scoped, misses, build);
  const isNew = ({ run }: Finding): boolean => !onAnyBuild.findings.some((one) => one.run?.key === run?.key);
  const own = [
    ...runs.filter(({ key }) => key < freshFrom).map(stale),
    ...missed.filter((run) => !broke(run)).map(lacking),
  ];
  const toRepeat = runs.length === 0 ? runsToRepeat(scoped, build, passes, misses, missed) : [];
  const onlyOnBuild = [...own.filter(isNew), ...toRepeat.map(lacking)];
  return {
    findings: [
      ...onAnyBuild.findings.filter(
        ({ dependency, run }) => runs.length === 0 || dependency?.fell || own.some((one) => one.run?.key === run?.key),
      ),
      ...onlyOnBuild.map((one): Finding => ({ ...one, onlyOnBuild: true })),
    ],
    runs,
  };
}

/**
 * Every experiment that has passed, so that a waiver of one does not excuse the rest, or else those that fell short. First
 * those that ever caught the service failing, and none that has `missed` on the build, since that was tried.
 */
function runsToRepeat(
  scoped: ScopedRuns,
  build: Build,
  passes: readonly RunRef[],
  misses: readonly RunRef[],
  missed: readonly RunRef[],
): RunRef[] {
  const tried = new Set(missed.map(trackOf));
  const untried = passes.filter((pass) => !tried.has(trackOf(pass)));
  const caught = (run: RunRef): number => +hasEverCaught(scoped, run, build.service);
  const experimentOf = ({ series }: RunRef): string => series.outline.experiment;
  return firstOfEach(untried.length > 0 || tried.size > 0 ? untried : misses, experimentOf).sort(
    (a, b) => caught(b) - caught(a),
  );
}

function trackOf({ series }: RunRef): string {
  return trackKey(series.outline);
}
