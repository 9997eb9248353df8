import { derived } from "../base/cache.ts";
import {
  type Ask,
  type Hit,
  type Injection,
  isOn,
  judgedFaults,
  type Outline,
  type ResolvedCheck,
} from "../model/outline.ts";
import { type FaultSize, isAtLeast, isSmaller } from "../model/size.ts";

// Whether a pass is known to be as strong as an earlier run that went wrong. Whatever is unknown counts against it.

/** The first thing in which a pass fell short. */
export type Weakness =
  | { readonly kind: "fault_dropped" | "size_unknown" | "unconfirmed" | "only_measured"; readonly fault: Injection }
  | { readonly kind: "smaller"; readonly fault: Injection; readonly size: FaultSize }
  | {
      readonly kind: "check_dropped" | "guard_dropped" | "checked_after" | "made_shallow";
      readonly check: ResolvedCheck;
    };

/** `checks` are those of `earlier` that the pass must repeat: by default, the ones that failed. */
export function weaknessOf(
  pass: Outline,
  earlier: Outline,
  checks: readonly ResolvedCheck[] = failedChecks(earlier),
): Weakness | undefined {
  let weakness = faultsAreRepeated(faultsOf(pass), faultsOf(earlier));
  const dropped = weakness?.kind === "fault_dropped" ? weakness.fault : undefined;
  if (dropped && pass.injections.some((one) => one.unconfirmed && one.step === dropped.step))
    return { kind: "unconfirmed", fault: dropped };
  for (const check of checks) weakness ??= checkIsRepeated(pass, earlier, check);
  return weakness ?? toolsWordIsRepeated(pass, earlier);
}

/** A tool that said that a run broke, but named no check, must itself pass one. A measurement may not see what it saw. */
function toolsWordIsRepeated(pass: Outline, earlier: Outline): Weakness | undefined {
  const [fault] = faultsOf(earlier);
  const isToolsWord = earlier.verdict === "broke" && failedChecks(earlier).length === 0;
  const isOnlyMeasured = pass.measured !== undefined && pass.checks.every(({ by, only_fails }) => by || only_fails);
  return fault && isToolsWord && isOnlyMeasured ? { kind: "only_measured", fault } : undefined;
}

export const failedChecks = derived(({ checks }: Outline): readonly ResolvedCheck[] =>
  checks.filter(({ outcome }) => outcome === "failed"),
);

/** Whether `run` applied each fault of `other` at no smaller a size, whatever came of it. */
export function isAsHard(run: Outline, other: Outline): boolean {
  return faultsAreRepeated(faultsOf(run), faultsOf(other)) === undefined;
}

const faultsOf = derived(judgedFaults);

/** Each fault is repeated on each of its services, at a size known to be no smaller. */
function faultsAreRepeated(later: readonly Injection[], faults: readonly Injection[]): Weakness | undefined {
  for (const fault of faults) {
    for (const hit of orAny(fault.hits)) {
      let isRepeated = false;
      let isLargeEnough = false;
      let smaller: FaultSize | undefined;
      for (const one of later) {
        if ((hit && !isOn(hit.service, one)) || !isSameKind(one, fault) || repeatsSibling(one, fault, faults)) continue;
        isRepeated = true;
        if (isAtLeast(one.size, fault.size)) isLargeEnough = true;
        else if (isSmaller(one.size, fault.size)) smaller = one.size;
      }
      if (isLargeEnough) continue;
      return smaller
        ? { kind: "smaller", fault, size: smaller }
        : { kind: isRepeated ? "size_unknown" : "fault_dropped", fault };
    }
  }
  return undefined;
}

const ANY_SERVICE = [undefined];

/** What names no service is repeated by its like on any. */
function orAny(services: readonly Hit[]): readonly (Hit | undefined)[] {
  return services.length > 0 ? services : ANY_SERVICE;
}

/** Steps get renamed, so faults are paired by what they do. Where too little is known of that, only the name can tell. */
function isSameKind(one: Injection, fault: Injection): boolean {
  const hasSameName = one.fault === fault.fault || one.step === fault.step;
  if (fault.modes?.some((mode) => !one.modes?.includes(mode))) return false;
  if (fault.category === "other" || fault.hits.length === 0) return hasSameName;
  if (isDelay(one) && isDelay(fault)) return true;
  if (one.category !== fault.category) return false;
  // An outage is an outage however it is made, but a plugin's flush is not its table lock.
  const areOtherActions =
    "plugin" in one.attrs && "plugin" in fault.attrs && one.attrs.function !== fault.attrs.function;
  return !areOtherActions || fault.category === "outage" || fault.category === "latency";
}

/** Of a break under two kinds of load, the step for one does not stand for the other. Delays differ only in size. */
function repeatsSibling(one: Injection, fault: Injection, faults: readonly Injection[]): boolean {
  if (isDelay(fault) || one.fault === fault.fault) return false;
  return faults.some((other) => other.fault === one.fault && other.hits.some(({ service }) => isOn(service, fault)));
}

function isDelay({ size }: Injection): boolean {
  return size?.latency_ms !== undefined;
}

/** Under its name, on each of its services, not made shallow, and during the faults that it failed during. */
function checkIsRepeated(pass: Outline, earlier: Outline, check: ResolvedCheck): Weakness | undefined {
  const isRepeat = (one: ResolvedCheck, hit: Hit | undefined): boolean =>
    one.by === check.by &&
    (check.whole ? !one.only_fails : one.name === check.name) &&
    (!hit || one.services.some(({ service }) => service === hit.service));
  for (const hit of orAny(check.services)) {
    const repeats = pass.checks.filter((one) => isRepeat(one, hit));
    if (repeats.length === 0) return { kind: check.name === earlier.guard ? "guard_dropped" : "check_dropped", check };
    const deep = repeats.filter((one) => !isMadeShallow(one, check));
    if (deep.length === 0) return { kind: "made_shallow", check };
    if (faultsAreRepeated(faultsUnder(pass, deep, isSpokenFor), faultsUnder(earlier, [check], isSpokenFor)))
      return { kind: "check_dropped", check };
    if (faultsAreRepeated(faultsUnder(pass, deep, wasInPlace), faultsUnder(earlier, [check], wasInPlace)))
      return { kind: "checked_after", check };
  }
  return undefined;
}

/** A shallow check repeats only one that is known to have asked the same. */
function isMadeShallow(later: ResolvedCheck, check: ResolvedCheck): boolean {
  if (!later.shallow || check.whole) return false;
  const asked = new Set(later.asks.map(askKey));
  return check.asks.length === 0 || !check.asks.every((ask) => asked.has(askKey(ask)));
}

/** Equal for the same question to one service, under whichever of its host names. */
export function askKey(ask: Ask): string {
  return "path" in ask ? ask.path : "signal" in ask ? ask.signal : "other";
}

/** Whether a check has to do with the fault at an index of its outline's `injections`. */
type Bearing = (check: ResolvedCheck, index: number) => boolean;

const wasInPlace: Bearing = ({ during }, index) => during.includes(index);
const isSpokenFor: Bearing = ({ during, after }, index) => during.includes(index) || after.includes(index);

function faultsUnder({ injections }: Outline, checks: readonly ResolvedCheck[], bears: Bearing): Injection[] {
  return injections.filter((_, index) => checks.some((check) => bears(check, index)));
}
