import { derived, derivedFromAll } from "../base/cache.ts";
import { firstOfEach, indexBy } from "../base/collections.ts";
import { isLoopback } from "../mapping/services/address.ts";
import type { Aliases } from "../model/aliases.ts";
import { nameOf } from "../model/graph.ts";
import type { Hit, Outline } from "../model/outline.ts";
import type { Policy } from "../model/policy.ts";
import { placeKey, trackKey } from "./place.ts";
import { policyArticlesOf } from "./policy-rows.ts";
import { RunKeys } from "./run-keys.ts";
import type { Series } from "./series.ts";

/** A store's runs under the names that its topology gives them, and with the controls that its policy does. */
export interface Resolution {
  /** In an order that does not depend on the order of ingest. */
  readonly series: readonly Series[];
  /** By the digest of an outline as stored. */
  readonly byDigest: ReadonlyMap<string, Series>;
  /** The ids that stand in for a stored one. There are several where aliases split a name. */
  readonly renamed: ReadonlyMap<string, ReadonlySet<string>>;
}

interface Resolved {
  readonly outline: Outline;
  readonly renamings: readonly (readonly [from: string, to: string])[];
}

export function resolveRuns(byStoredDigest: ReadonlyMap<string, Series>, aliases: Aliases, policy: Policy): Resolution {
  const resolve = resolverOf(aliases)(policy);
  const resolved: { digest: string; outline: Outline; runs: RunKeys }[] = [];
  const renamed = new Map<string, Set<string>>();
  for (const digest of [...byStoredDigest.keys()].sort()) {
    const stored = byStoredDigest.get(digest);
    if (!stored) continue;
    const { outline, renamings } = resolve(stored.outline);
    resolved.push({ digest, outline, runs: stored.runs });
    for (const [from, to] of renamings) renamed.set(from, (renamed.get(from) ?? new Set<string>()).add(to));
  }
  // The full key is as large as an outline, so it is made only for those that the short one does not tell apart.
  const shortKey = (outline: Outline): string => outline.status + trackKey(outline);
  const similar = indexBy(resolved, ({ outline }) => [shortKey(outline)]);
  const alike = indexBy(resolved, ({ outline }) => [
    similar.get(shortKey(outline))?.length === 1 ? outline : likenessOf(outline),
  ]);

  const series: Series[] = [];
  const byDigest = new Map<string, Series>();
  for (const group of alike.values()) {
    const [first] = group;
    if (!first) continue;
    const runs = group.length === 1 ? first.runs : merged(group.map((one) => one.runs));
    const one = { outline: first.outline, runs };
    series.push(one);
    for (const { digest } of group) byDigest.set(digest, one);
  }
  return { series, byDigest, renamed };
}

const resolverOf = derived((aliases: Aliases) =>
  derived((policy: Policy) => derived((stored: Outline) => resolveOutline(stored, aliases, policy))),
);

function resolveOutline(stored: Outline, aliases: Aliases, { controls }: Policy): Resolved {
  const renamings: [string, string][] = [];
  const rename = (from: string, to: string): string => {
    if (from !== to) renamings.push([from, to]);
    return to;
  };
  const experiment = rename(stored.experiment, aliases.experiment(stored.experiment));
  const named = (hit: Hit): Hit => ({ ...hit, service: rename(hit.service, aliases.service(hit)) });
  let watchesAsStored = true;
  const watched = (hits: readonly Hit[]): Hit[] => {
    const known = hits.filter((hit) => !isLoopback({ name: nameOf(hit.service) }) || aliases.declaredService(hit));
    const declared = known.length > 0 ? [] : aliases.watchedBy(experiment);
    watchesAsStored &&= known.length === hits.length && declared.length === 0;
    return [...known.map(named), ...declared];
  };
  const copy = withServices({ ...stored, experiment }, (hits) => hits.map(named), watched);
  // Most outlines need no change, and a copy of each would double their memory.
  const aliased = renamings.length === 0 && watchesAsStored ? stored : copy;
  const mapped = policyArticlesOf(aliased, controls);
  return { outline: mapped.length > 0 ? { policy_articles: mapped, ...aliased } : aliased, renamings };
}

/** Equal for outlines that differ only in how their services were reached. */
const likenessOf = derived((outline: Outline): string => {
  const bare = (hits: readonly Hit[]): Hit[] =>
    firstOfEach(hits, ({ service }) => service).map(({ service }) => ({ service, via: "" }));
  return placeKey(outline) + JSON.stringify(withServices(outline, bare, bare));
});

type Rewrite = (services: readonly Hit[]) => Hit[];

function withServices(outline: Outline, hit: Rewrite, watched: Rewrite): Outline {
  return {
    ...outline,
    injections: outline.injections.map((injection) => ({ ...injection, hits: hit(injection.hits) })),
    ...(outline.targets && { targets: hit(outline.targets) }),
    ...(outline.checks && { checks: outline.checks.map((check) => ({ ...check, services: watched(check.services) })) }),
  };
}

/** A write leaves most series as they were, and those are not sorted again. */
const merged = derivedFromAll(joined);

/** A call takes only so many arguments. */
const MOST_PARTS = 10_000;

function joined(parts: readonly RunKeys[]): RunKeys {
  const rest = parts.length > MOST_PARTS ? [joined(parts.slice(MOST_PARTS))] : [];
  return new RunKeys(...parts.slice(0, MOST_PARTS), ...rest);
}
