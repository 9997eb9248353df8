import { mapRun } from "../../src/mapping/map-run.ts";
import { withDefinition } from "../../src/mapping/pairing.ts";
import {
  action,
  experiment,
  journal,
  json,
  read,
  shell,
  toolkitAction,
  toolkitJournal,
  toolkitResult,
  toon,
} from "../readers/documents.ts";

export const runOf = (overrides) => read(toon(journal(overrides))).runs[0];
export const definitionOf = (overrides) => read(toon(experiment(overrides))).definitions[0];
export const map = (ran, defined, corrections) =>
  mapRun(withDefinition(runOf(ran), definitionOf(defined)), corrections);
export const TOLERANCE = { tolerance: { type: "range", from: 0, to: 5 } };
export const HIT = action("hit", shell("docker pause db"));

// Every case goes through a reader, so that redaction is shown to leave the services alone.
export function injectionsOf(providers, plan = {}) {
  const method = providers.map((given, index) =>
    toolkitAction(`s${index}`, typeof given === "string" ? shell(given) : given),
  );
  return mapRun(read(json(toolkitJournal({ plan: { method, ...plan } }))).runs[0]).outline.injections;
}
export const hitsOf = (provider) => injectionsOf([provider])[0].hits;
export const servicesOf = (provider) =>
  hitsOf(provider)
    .map((hit) => hit.service.slice(4))
    .join(" ");
export const plugin = (module, func, input = {}) => ({ type: "python", module, func, arguments: input });

/** A Chaos Toolkit run whose activities, each with its `output`, ran one after another. */
export function mapMethod(activities, overrides = {}) {
  const run = activities.map(({ provider, output, ...activity }, index) =>
    toolkitResult(
      { ...toolkitAction(`s${index}`, typeof provider === "string" ? shell(provider) : provider), ...activity },
      { output, start: `2026-07-04T09:31:${index}0`, end: `2026-07-04T09:31:${index}5` },
    ),
  );
  const plan = { method: run.map(({ activity }) => activity) };
  return mapRun(read(json(toolkitJournal({ plan, run, ...overrides }))).runs[0]);
}
