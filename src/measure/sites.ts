import { indexBy } from "../base/collections.ts";
import { nameOf } from "../model/graph.ts";
import { isSameEnvironment } from "../model/outline.ts";
import type { Telemetry } from "./counts.ts";
import { listedNames, shownName } from "./source.ts";

/**
 * Why the counts of some services may not be those of the run's own environment, where healthy requests from
 * elsewhere would hide its failures. A name that the store does not know is let be: `stg` may well be `staging`.
 */
export function whyMisplaced(
  services: ReadonlySet<string>,
  { counts }: Telemetry,
  otherEnvironments: readonly string[],
): string | undefined {
  const placed = counts.filter(({ service, site }) => site !== undefined && services.has(service));
  for (const alike of indexBy(placed, ({ service, origin }) => [`${service}\0${origin}`]).values()) {
    const service = nameOf(alike[0]?.service ?? "");
    const sites = [...new Set(alike.map(({ site = "" }) => site))].sort();
    if (sites.length > 1)
      return (
        `the telemetry has ${service} in several environments or namespaces (${listedNames(sites.map(shownName))}). ` +
        "Choose one with --selector, or export only its traces"
      );
    const names = sites.flatMap((site) => site.split("/"));
    const other = otherEnvironments.find((one) => names.some((name) => isSameEnvironment(name, one)));
    if (other !== undefined)
      return `the telemetry has ${service} in ${other}, which is not where the run was. Give that of the run's own environment, or correct the label`;
  }
  return undefined;
}
