import { canonicalJson } from "../base/json.ts";
import { findingsIn } from "../mapping/findings.ts";
import type { Corrections } from "../model/run.ts";
import type { StoredRun, TumultFindings } from "../model/stored-run.ts";
import { isBetter } from "./definitions.ts";

/** What to keep of a run that has arrived again. It is `known` itself when the newcomer adds nothing. */
export function reconcile(known: StoredRun, arrived: StoredRun): StoredRun {
  const order = detailOf(arrived) - detailOf(known);
  const better = order > 0 || (order === 0 && isBetter(arrived.pairing, known.pairing));
  const corrections = mergeCorrections(known.corrections, arrived.corrections);
  const [kept, other] = better ? [arrived, known] : [known, arrived];
  const findings = kept.findings ?? (kept.origin === "journal" && !kept.pairing ? findingsOf(other) : undefined);
  if (!better && findings === known.findings && same(corrections, known.corrections)) return known;
  return { ...kept, corrections, findings };
}

/** A journal says more of what happened than any rows. Then a definition says most, then rows mapped with one. */
function detailOf({ pairing, origin }: StoredRun): number {
  return (origin === "journal" ? 4 : 0) + (pairing ? 2 : origin === "rows_with_definition" ? 1 : 0);
}

function findingsOf({ origin, run, findings }: StoredRun): TumultFindings | undefined {
  return origin === "rows_with_definition" ? findingsIn(run) : findings;
}

/** A nearer copy of the same journal or definition is worth recording, but is no news. */
export function isUpgrade(before: StoredRun, after: StoredRun): boolean {
  return (
    before.origin !== after.origin ||
    before.pairing?.digest !== after.pairing?.digest ||
    (before.findings === undefined && after.findings !== undefined) ||
    !same(before.corrections, after.corrections)
  );
}

/** A later correction replaces an earlier one of the same name, and an empty one withdraws it. */
export function mergeCorrections(earlier: Corrections = {}, later: Corrections = {}): Corrections | undefined {
  const environment = (later.environment ?? earlier.environment) || undefined;
  const service = (later.service ?? earlier.service) || undefined;
  const entries = Object.entries({ ...earlier.variables, ...later.variables }).filter(([, value]) => value !== "");
  const variables = entries.length > 0 ? Object.fromEntries(entries) : undefined;
  return environment || service || variables ? { environment, service, variables } : undefined;
}

function same(a: Corrections | undefined, b: Corrections | undefined): boolean {
  return a === b || canonicalJson(a ?? {}) === canonicalJson(b ?? {});
}
