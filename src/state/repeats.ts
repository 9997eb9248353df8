import type { Injection, Outline } from "../model/outline.ts";
import { comparableTo, type FaultSize, isSmaller } from "../model/size.ts";

// Whether a later run repeated the faults of a break. Steps get renamed, so faults are paired by what they do.

/** A fault of a break that a later run applied less of, or not at all. */
export interface Shortfall {
  readonly fault: Injection;
  /** The smaller size. Absent if the fault was not repeated. */
  readonly heldAt?: FaultSize;
}

/** The first of `faults`, which are those of `broken`, that `later` falls short of. */
export function shortfallOf(
  later: readonly Injection[],
  broken: Outline,
  faults: readonly Injection[] = judgedFaults(broken),
): Shortfall | undefined {
  const unpaired = later.filter((one) => !faults.some((fault) => isSameFault(one, fault)));
  for (const fault of faults) {
    const same = later.filter((one) => isSameFault(one, fault));
    const alike = same.length > 0 ? same : unpaired.filter((one) => mayStandFor(one, fault, later, broken));
    const siblings = isOfFormat1(broken) || isOnlyNamed(fault) ? [] : faults.filter((one) => isSameFault(one, fault));
    const repeats = comparableTo(fault.size, withoutSiblings(alike, fault, siblings));
    if (repeats.length === 0) {
      if (mustBeRepeated(fault, broken)) return { fault };
    } else if (repeats.every(({ size }) => isSmaller(size, fault.size))) {
      return { fault, heldAt: repeats.at(-1)?.size };
    }
  }
  return undefined;
}

/**
 * Of a break under both CPU and memory load, the step that loads the CPU repeats only itself. Delays differ in size
 * alone, so the top of a ramp stands for its lower steps.
 */
export function withoutSiblings<Fault extends Pick<Injection, "fault" | "size">>(
  later: readonly Fault[],
  { fault, size }: Fault,
  siblings: readonly Fault[],
): readonly Fault[] {
  if (size?.latency_ms !== undefined) return later;
  const names = new Set(siblings.map((one) => one.fault));
  return later.filter((one) => one.fault === fault || !names.has(one.fault));
}

export function isOn(service: string, { hits }: Injection): boolean {
  return hits.some((hit) => hit.service === service);
}

/** The faults that a run's verdict speaks for. */
export function judgedFaults({ injections }: Outline): Injection[] {
  return injections.filter(({ applied, unchecked }) => applied && !unchecked);
}

function isSameFault(one: Injection, other: Injection): boolean {
  return one.category === other.category && (sharesService(one, other) || one.hits.length + other.hits.length === 0);
}

function sharesService(one: Injection, other: Injection): boolean {
  return one.hits.some(({ service }) => isOn(service, other));
}

/** Whether `one` may be `fault` read differently, or aimed at another service now that the run leaves the first alone. */
function mayStandFor(one: Injection, fault: Injection, later: readonly Injection[], broken: Outline): boolean {
  const isElsewhere = one.hits.length > 0 && !sharesService(one, fault);
  if (isElsewhere && later.some((other) => sharesService(other, fault))) return false;
  return (
    one.category === fault.category ||
    [one, fault].some((either) => either.category === "other" || isOnlyNamed(either)) ||
    [one, fault].every(({ size }) => size?.latency_ms !== undefined) ||
    (isOfFormat1(broken) && one.fault === fault.fault)
  );
}

/** Not if the break is laid to another fault, nor if too little is known to say that the step was a fault at all. */
function mustBeRepeated(fault: Injection, broken: Outline): boolean {
  const sole = broken.causes.find(({ basis }) => basis === "sole_fault");
  if (sole) return sole.fault === fault.fault;
  return fault.category !== "other" || !(isOnlyNamed(fault) || isOfFormat1(broken));
}

/** As in a journal without its definition, where a category is a guess from the step's name. */
function isOnlyNamed({ hits, size }: Injection): boolean {
  return hits.length === 0 && !size;
}

function isOfFormat1({ checks }: Outline): boolean {
  return checks === undefined;
}
