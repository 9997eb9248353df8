import { shorten } from "../base/text.ts";
import { formatTime } from "../base/time.ts";
import type { OwnerAndTier } from "../state/ownership.ts";
import type { ScopedRuns } from "../state/scope.ts";

// An answer that lists nothing says why, so that it is not taken for good news.

/** Why a question that `owner` or `tier` narrows has nothing to list. */
export function nothingBelongs({ owner, tier }: OwnerAndTier, what: string): string {
  const whose = [owner && `the owner ${owner}`, tier && `the tier ${tier}`].filter(Boolean).join(" and ");
  return `No ${what} in scope belongs to ${shorten(whose, 200)}.`;
}

/** Why no run counts in a scope. */
export function whyNoRuns({ graph, latest, scope: { asOf, environment } }: ScopedRuns): string {
  if (graph.series.length === 0) {
    return "The store has no runs. Add some with: chaosgraph ingest <journal files or folders>";
  }
  if (latest.length > 0 || asOf === undefined) return "Every experiment in scope is retired.";
  return `No run${environment === undefined ? "" : ` in ${environment}`} had started by ${formatTime(asOf)}.`;
}

export function whyNoServices(scoped: ScopedRuns): string {
  return scoped.counted.length === 0
    ? whyNoRuns(scoped)
    : "No run names a service. Say which with chaosgraph ingest --service, or declare them with topology import.";
}

export function pastTheEnd(offset: number, total: number): string[] {
  return total > 0 && offset >= total ? [`The offset is past the last of the ${total}.`] : [];
}
