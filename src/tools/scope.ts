import { derived } from "../base/cache.ts";
import { firstOfEach } from "../base/collections.ts";
import { UsageError } from "../base/errors.ts";
import { ProblemError } from "../base/problems.ts";
import { NS_PER_DAY, parseTime } from "../base/time.ts";
import { idOf, kindOf, nameOf } from "../model/graph.ts";
import { type Note, voidingNotes } from "../model/note.ts";
import type { Notice } from "../present/notices.ts";
import type { Build } from "../state/builds.ts";
import type { Belongs, OwnerAndTier } from "../state/ownership.ts";
import { type RunScope, runsInScope, type ScopedRuns, weakenedRuns } from "../state/scope.ts";
import { type Graph, runNodeId } from "../view/graph.ts";
import { findEnvironment, findService, findWholeNode } from "../view/lookup.ts";
import { trackKey } from "../view/place.ts";
import { buildsFrom } from "./params.ts";
import type { ToolCall } from "./workspace.ts";

interface ScopeArguments {
  readonly as_of?: string | undefined;
  readonly environment?: string | undefined;
  readonly max_age_days: number;
}

/** The runs that a question about state is to look at. */
export async function scopedRunsFor(
  call: ToolCall,
  { as_of, environment, max_age_days }: ScopeArguments,
): Promise<ScopedRuns> {
  const asOf = as_of === undefined ? undefined : endOf(as_of);
  const graph = await call.graph();
  const scoped = runsInScope(
    graph,
    {
      asOf,
      environment: environment === undefined ? undefined : findEnvironment(graph, environment),
      maxAgeDays: max_age_days,
    },
    call.now,
  );
  call.notices.push(...upgradeNotices(scoped), ...decisionsBehind(scoped));
  return scoped;
}

export function runScopeFor(graph: Graph, { as_of, environment }: Omit<ScopeArguments, "max_age_days">): RunScope {
  return {
    asOf: as_of === undefined ? undefined : endOf(as_of),
    environment: environment === undefined ? undefined : findEnvironment(graph, environment),
  };
}

function upgradeNotices(scoped: ScopedRuns): Notice[] {
  const notices = [
    { code: "older_rules", count: scoped.graph.outdated.mappedByOlderRules },
    { code: "older_records", count: weakenedRuns(scoped) },
  ] as const;
  return notices.filter(({ count }) => count > 0);
}

/** Names the void runs and retirements that shape an answer, or that make it differ from the one given on its date. */
const decisionsBehind = derived((scoped: ScopedRuns): Notice[] => {
  const { graph, scope, bound } = scoped;
  const lastRuns = firstOfEach(scoped.counted, ({ series }) => trackKey(series.outline));
  const lastVoid = lastRuns.filter(({ series }) => series.outline.void).map(runNodeId);
  const notices: Notice[] = lastVoid.length > 0 ? [{ code: "last_run_void", ids: lastVoid }] : [];
  if (scope.asOf === undefined || bound === undefined) return notices;
  const isLater = ({ at }: Note): boolean => (parseTime(at) ?? 0n) > (scope.asOf ?? 0n);
  const voidThen = voidingNotes(graph.notes.filter((note) => !isLater(note)));
  const changed = [...new Set([...voidThen.keys(), ...graph.voided.keys()])].filter(
    (id) => voidThen.has(id) !== graph.voided.has(id) && (graph.run(id)?.key ?? bound) < bound,
  );
  if (changed.length > 0) notices.push({ code: "voided_later", ids: changed });
  const retired = [...new Set(scoped.latest.map(({ series }) => series.outline.experiment))].filter((id) =>
    graph.aliases.retiredWithoutDate.has(id),
  );
  if (retired.length > 0) notices.push({ code: "retired_undated", ids: retired });
  return notices;
});

/** The last nanosecond of a date. A whole second counts whole too, since that is how answers give a run's time. */
export function endOf(text: string, argument = "as_of"): bigint {
  const time = parseTime(text);
  if (time === undefined) throw new ProblemError({ code: "bad_date", argument, text });
  if (isBareDate(text)) return time + NS_PER_DAY - 1n;
  return /\d\d[.,]\d/.test(text) ? time : time + 999_999_999n;
}

export function isBareDate(text: string): boolean {
  return !/\d[:t]\d/i.test(text);
}

/** For the answers that rest most on what checks watched. `rebuild` cannot add what an earlier release did not keep. */
export function olderReaderNotice(scoped: ScopedRuns): Notice[] {
  const count = scoped.graph.outdated.readByOlderReader;
  return count > 0 && weakenedRuns(scoped) === 0 ? [{ code: "older_reader", count }] : [];
}

/** Why a question about services has none to list. */
export function noServicesNotice(scoped: ScopedRuns, by: OwnerAndTier): Notice {
  return (by.owner ?? by.tier) === undefined
    ? { code: "no_services", scoped }
    : { code: "none_owned", what: "service", by };
}

/** The builds that a question asks about. One that would not be checked is refused, since the gate could pass without it. */
export function buildsAsked(graph: Graph, given: readonly string[] | undefined, belongs: Belongs | undefined): Build[] {
  const serviceOf = (name: string): string => nameOf(findWholeNode(graph, name, ["service"]).id);
  return Object.entries(buildsFrom(given, serviceOf)).map(([name, version]) => {
    const service = idOf("service", name);
    if (belongs?.(service) === false)
      throw new UsageError(
        `${service} has another owner or tier, so its build would not be checked. Drop that filter.`,
      );
    return { service, version };
  });
}

/** The service that a question is narrowed to. Its answer may not name it, so a name that was completed is told. */
export function serviceAsked(call: ToolCall, graph: Graph, typed: string | undefined): string | undefined {
  const id = findService(graph, typed);
  if (id === undefined || typed === undefined) return undefined;
  const start = kindOf(typed) ? typed : idOf("service", typed);
  if (id !== start && id.startsWith(start)) call.notices.push({ code: "taken_for", typed, id });
  return id;
}
