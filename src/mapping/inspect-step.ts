import { BoundedCache } from "../base/cache.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { namesCleanup } from "../model/action-names.ts";
import type { Category, Provider, Step } from "../model/run.ts";
import { categoryIn, categoryOf } from "./category.ts";
import { isCleanupAction, startsService } from "./cleanup.ts";
import { effectsOfRequest } from "./commands/clients.ts";
import { effectsOfSignal, NO_EFFECT, type StepEffects } from "./commands/effects.ts";
import { inspectCommand } from "./commands/inspect-command.ts";
import { isLoopback } from "./services/address.ts";
import { servicesOfArguments } from "./services/arguments.ts";
import { substitute, substituteIn, type Variables } from "./variables.ts";

const inspected = new BoundedCache<StepEffects>();

/** What a step does, and to what. Its name is used only for what its provider does not tell. */
export function inspectStep({ name, provider }: Step, variables: Variables | undefined): StepEffects {
  return inspected.remember(JSON.stringify([name, provider, variables]), () => {
    const effects = provider ? inspectProvider(provider, variables) : NO_EFFECT;
    const isOpaque = !provider || (provider.type === "process" && provider.arguments.length === 0);
    return {
      effect: isOpaque && namesCleanup(name) ? "undo" : effects.effect,
      services: effects.services,
      category: effects.category ?? categoryIn(name),
    };
  });
}

export function inspectProvider(provider: Provider, variables: Variables | undefined): StepEffects {
  if (provider.type === "process") {
    const words = [provider.path, ...provider.arguments].map((word) => substitute(word, variables));
    const isLine = provider.shell || (words.length === 1 && provider.path.includes(" "));
    return inspectCommand(isLine ? words.join(" ") : words);
  }
  const input = substituteIn(provider.arguments ?? {}, variables);
  if (provider.type === "plugin") return inspectPlugin(provider.plugin, provider.function, input);

  const effects = effectsOfRequest(provider.method, substitute(provider.url, variables), JSON.stringify(input));
  // A request to a chaos agent names its target in its body.
  const named = servicesOfArguments("", "", input).filter((service) => !isLoopback(service));
  const services = named.length > 0 && effects.services[0]?.via !== "toxiproxy" ? named : effects.services;
  return { ...effects, services, category: effects.category ?? categoryInArguments(input) };
}

function inspectPlugin(plugin: string, action: string, input: JsonObject): StepEffects {
  const line = input.command ?? input.cmd;
  const command = typeof line === "string" ? inspectCommand(line) : NO_EFFECT;
  const named = servicesOfArguments(plugin, action, input);
  const services = named.every(isLoopback) && command.services.length > 0 ? command.services : named;

  const resumes = typeof input.signal === "string" && effectsOfSignal(input.signal, []).effect === "undo";
  if (isCleanupAction(plugin, action) || command.effect === "undo" || resumes) return { effect: "undo", services };
  // A proxy can do several things, and its arguments say which.
  const delays = action === "start_proxy" && Number(input.delay_ms) > 0;
  const category = delays ? "latency" : categoryOf(plugin, action);
  return {
    effect: startsService(action) || command.effect === "start" ? "start" : "fault",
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
