import type { Category, ServiceRef } from "../../model/run.ts";
import { isLoopback } from "../services/address.ts";

/**
 * What a call does to its services. `undo` is always clean-up; `start` is so only after a fault on the same service.
 * `read` changes nothing, as a health check, and `none` has no service at all, as `echo` and `sleep`.
 */
export type Effect = "fault" | "undo" | "start" | "read" | "none";

/** What can be told from one provider or command. */
export interface StepEffects {
  readonly effect: Effect;
  readonly services: readonly ServiceRef[];
  readonly category?: Category;
  /** What it calls or asks about, where that is not `services`. As a probe, it watches these. */
  readonly asks?: readonly ServiceRef[];
}

export function watchedBy({ asks, services }: StepEffects): readonly ServiceRef[] {
  return asks ?? services;
}

/** Inspects the command that another one runs, given as words or as a line for a shell. */
export type Inspect = (command: readonly string[] | string) => StepEffects;

/** Knows one program. `args` are the words after its name. */
export type Program = (args: readonly string[], inspect: Inspect) => StepEffects;

export const NO_EFFECT: StepEffects = { effect: "none", services: [] };

export function fault(services: readonly ServiceRef[], category?: Category): StepEffects {
  return { effect: "fault", services, category };
}

/** A command run inside a container or on a host, which is then what it hits. */
export function runInside(services: readonly ServiceRef[], command: StepEffects): StepEffects {
  // A request from there watches what it is sent to, unless that is the container or host itself.
  const asked = watchedBy(command).filter((service) => !isLoopback(service));
  const asks = asked.length > 0 || command.asks?.length === 0 ? asked : undefined;
  return { ...command, services, asks, effect: command.effect === "none" ? "fault" : command.effect };
}

const PRECEDENCE: readonly Effect[] = ["fault", "start", "undo", "read"];

/** Several commands in a row. One fault among them makes a fault; a service that is only read counts last. */
export function combinedEffects(commands: readonly StepEffects[]): StepEffects {
  const ranked = PRECEDENCE.map((effect) => commands.filter((command) => command.effect === effect));
  const leading = ranked.find((group) => group.length > 0) ?? [];
  const naming = ranked.find((group) => group.some((command) => command.services.length > 0)) ?? [];
  return {
    effect: leading[0]?.effect ?? "none",
    services: naming.flatMap((command) => command.services),
    category: leading.find((command) => command.category)?.category,
    asks: commands.some(({ asks, services }) => asks || services.length > 0) ? commands.flatMap(watchedBy) : undefined,
  };
}

/** SIGCONT resumes a process; every other signal stops, freezes or disturbs it. */
export function effectsOfSignal(signal: string | undefined, services: readonly ServiceRef[]): StepEffects {
  return /^(?:SIG)?CONT$|^18$/i.test(signal ?? "") ? { effect: "undo", services } : fault(services, "outage");
}
