import { BoundedCache } from "../base/cache.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { namesCleanup } from "../model/action-names.ts";
import type { Category, Provider, Step } from "../model/run.ts";
import { categoryIn, categoryOf } from "./category.ts";
import { isCleanupAction, isRevival } from "./cleanup.ts";
import { isLoopback } from "./services/address.ts";
import { servicesOfArguments } from "./services/arguments.ts";
import { request } from "./commands/clients.ts";
import { inspectCommand } from "./commands/inspect-command.ts";
import { NOTHING, type StepEffects, signalled } from "./commands/effects.ts";
import { substitute, substituteIn, type Variables } from "./variables.ts";

const findings = new BoundedCache<StepEffects>();

/** What a step does, and to what. Its name speaks only where its provider is silent. */
export function inspectStep({ name, provider }: Step, variables: Variables | undefined): StepEffects {
  return findings.remember(JSON.stringify([name, provider, variables]), () => {
    const finding = provider ? inspectProvider(provider, variables) : NOTHING;
    const isOpaque = !provider || (provider.type === "process" && provider.arguments.length === 0);
    return {
      effect: isOpaque && namesCleanup(name) ? "undo" : finding.effect,
      services: finding.services,
      category: finding.category ?? categoryIn(name),
    };
  });
}

function inspectProvider(provider: Provider, variables: Variables | undefined): StepEffects {
  if (provider.type === "process") {
    const words = [provider.path, ...provider.arguments].map((word) => substitute(word, variables));
    const isLine = provider.shell || (words.length === 1 && provider.path.includes(" "));
    return inspectCommand(isLine ? words.join(" ") : words);
  }
  const input = substituteIn(provider.arguments ?? {}, variables);
  if (provider.type === "plugin") return inspectPlugin(provider.plugin, provider.function, input);

  const finding = request(provider.method, substitute(provider.url, variables), JSON.stringify(input));
  // A request to a chaos agent names its target in its body.
  const named = servicesOfArguments("", "", input).filter((service) => !isLoopback(service));
  const services = named.length > 0 && finding.services[0]?.via !== "toxiproxy" ? named : finding.services;
  return { ...finding, services, category: finding.category ?? categoryInArguments(input) };
}

function inspectPlugin(plugin: string, action: string, input: JsonObject): StepEffects {
  const line = input.command ?? input.cmd;
  const command = typeof line === "string" ? inspectCommand(line) : NOTHING;
  const named = servicesOfArguments(plugin, action, input);
  const services = named.every(isLoopback) && command.services.length > 0 ? command.services : named;

  const resumes = typeof input.signal === "string" && signalled(input.signal, []).effect === "undo";
  if (isCleanupAction(plugin, action) || command.effect === "undo" || resumes) return { effect: "undo", services };
  // A proxy can do several things, and its arguments say which.
  const delays = action === "start_proxy" && Number(input.delay_ms) > 0;
  const category = delays ? "latency" : categoryOf(plugin, action);
  return {
    effect: isRevival(action) || command.effect === "revive" ? "revive" : "fault",
    services,
    category: command.category ?? (category === "other" ? categoryInArguments(input) : category),
  };
}

/** A general function is told what to do: `fault: latency`, or Chaos Monkey's `latencyActive: true`. */
function categoryInArguments(input: JsonObject): Category | undefined {
  const assaults = isObject(input.assaults_configuration) ? input.assaults_configuration : input;
  const active = Object.keys(assaults).filter((key) => key.endsWith("Active") && assaults[key] === true);
  const kinds = [input.fault, input.fault_type, input.type, input.kind, input.action, input.attack, input.mode];
  return [...kinds.filter((kind) => typeof kind === "string"), ...active.sort()].map(categoryIn).find(Boolean);
}
