import { BoundedCache } from "../base/cache.ts";
import { compact } from "../base/collections.ts";
import { canonicalJson, type JsonObject } from "../base/json.ts";
import { idOf } from "../model/graph.ts";
import type { Hit, Injection } from "../model/outline.ts";
import { type Corrections, isApplied, type Run, type ServiceRef, type Step } from "../model/run.ts";
import type { StepEffects } from "./commands/effects.ts";
import { inspectStep } from "./inspect-step.ts";
import { isLoopback, serviceStated } from "./services/address.ts";
import { substitute, type Variables } from "./variables.ts";

/** A step of the method that is no clean-up. */
export interface Fault {
  readonly step: Step;
  /** How many steps began before it. */
  readonly rank: number;
  readonly injection: Injection;
}

interface Inspected {
  readonly step: Step;
  readonly rank: number;
  readonly effects: StepEffects;
}

export function faultsOf(run: Run, corrections: Corrections, variables: Variables | undefined): Fault[] {
  const steps = run.steps.map((step, index) => ({
    step,
    rank: step.rank ?? index,
    effects: inspectStep(step, variables),
  }));
  const stated = statedServiceOf(run, corrections, variables);
  const namespace = fullyResolved(run.target?.namespace, variables);
  return withoutCleanup(steps, run.rollbacks).map(({ step, rank, effects }) => {
    const services = corrections.service
      ? stated
      : (step.services?.flatMap(withoutAddress) ?? preferNamed(effects.services, stated));
    const injection: Injection = {
      ...identityOf(step),
      category: step.category ?? effects.category ?? "other",
      applied: isApplied(step),
      hits: hitsOfFault(services, namespace),
      ...(step.size && { size: step.size }),
    };
    return { step, rank, injection };
  });
}

/** The service that the run as a whole is said to be about. */
export function statedServiceOf(run: Run, corrections: Corrections, variables: Variables | undefined): ServiceRef[] {
  if (corrections.service) return serviceStated(corrections.service.replace(/^svc:/, ""), "--service");
  const system = fullyResolved(run.target?.system, variables);
  return system ? serviceStated(system, "target.system") : [];
}

/** A Run record may give an address where it means the service there. */
export function withoutAddress(service: ServiceRef): ServiceRef[] {
  if (service.via !== "record") return [service];
  return serviceStated(service.name, service.via).map((found) => ({ ...service, ...found }));
}

export function fullyResolved(text: string | undefined, variables: Variables | undefined): string | undefined {
  const value = text && substitute(text, variables);
  return value && !value.includes("${") ? value : undefined;
}

/** A loopback host says only where the experiment ran, so any other name is better. */
function preferNamed(found: readonly ServiceRef[], stated: readonly ServiceRef[]): readonly ServiceRef[] {
  const named = found.filter((service) => !isLoopback(service));
  if (named.length > 0) return named;
  const endpoint = found[0]?.endpoint;
  return stated.length > 0 ? stated.map((service) => ({ endpoint, ...service })) : found;
}

export function hitsOfFault(services: readonly ServiceRef[], namespace: string | undefined): Hit[] {
  const hits = new Map<string, Hit>();
  for (const service of services) {
    const { name, via, endpoint } = service;
    const hit = compact({ service: idOf("service", name), via, endpoint, namespace: service.namespace ?? namespace });
    const key = `${name} ${endpoint} ${hit.namespace}`;
    if (!hits.has(key)) hits.set(key, hit);
  }
  return [...hits.values()];
}

/** The id of a step's fault, less `fault:`. */
export function faultNameOf({ name, provider }: Step): string {
  return provider?.type === "plugin" ? `${provider.plugin}::${provider.function}` : name;
}

function identityOf(step: Step): { fault: string; attrs: JsonObject } {
  const { name, provider } = step;
  const fault = idOf("fault", faultNameOf(step));
  if (provider?.type === "plugin") return { fault, attrs: { plugin: provider.plugin, function: provider.function } };
  return { fault, attrs: provider?.type === "process" ? { process: provider.path } : { activity: name } };
}

function withoutCleanup(steps: readonly Inspected[], rollbacks: readonly Step[]): Inspected[] {
  const hit = new Set<string>();
  const kept = steps.filter(({ effects: { effect, services } }) => {
    const names = services.length > 0 ? services.map((service) => service.name) : [""];
    if (effect === "undo" || (effect === "start" && names.every((name) => hit.has(name)))) return false;
    if (effect === "fault") for (const name of names) hit.add(name);
    return true;
  });
  // An experiment that restarts a service, and again as its rollback, still has that restart as its fault.
  if (kept.length < 2 || rollbacks.length === 0) return kept;
  const undoing = new Set(rollbacks.map(callOf));
  const faults = kept.filter(({ step }) => !undoing.has(callOf(step)));
  return faults.length > 0 ? faults : kept.slice(0, 1);
}

const calls = new BoundedCache<string>();

/** Equal for steps that do the same. Without providers, only the name can tell. */
function callOf({ name, provider }: Step): string {
  return provider ? calls.remember(JSON.stringify(provider), () => canonicalJson(provider)) : `name ${name}`;
}
