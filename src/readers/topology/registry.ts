import { ChaosGraphError } from "../../base/errors.ts";
import type { Topology } from "../../model/topology.ts";
import { pastingDamage } from "../../parse/pasting.ts";
import { decodeText, refuseUnmarkedUtf16 } from "../../parse/text.ts";
import { backstage } from "./backstage.ts";
import { compose } from "./compose.ts";
import { topologyOf, undecodableNames } from "./declarations.ts";
import { withDiscovered } from "./discovery.ts";
import type { ServiceNaming, TopologyFile, TopologySource } from "./source.ts";
import { tumultTopology } from "./tumult.ts";

export type { TopologyFile } from "./source.ts";

/** Files that were written for other ends. The first source that recognises a file reads it. */
const SOURCES: readonly TopologySource[] = [backstage, compose];

const UNKNOWN = `neither ${SOURCES.map(({ description }) => description)
  .reverse()
  .join(" nor ")}. Name one, or a TOML topology`;

export function topologySourceOf(text: string, file?: TopologyFile): TopologySource | undefined {
  return [...SOURCES, tumultTopology].find((source) => source.recognises(text, file));
}

/** One topology from all the files. Throws for the first error, naming its place, since half a topology misleads. */
export function readTopology(
  files: readonly TopologyFile[],
  serviceName: ServiceNaming,
): { topology: Topology; warnings: string[] } {
  const warnings: string[] = [];
  const written = tumultTopology.collector(warnings, serviceName);
  const collectors = new Map(SOURCES.map((source) => [source, source.collector(warnings, serviceName)]));
  const inputs = files.map((file) => {
    const text = decodeText(file.bytes);
    const source = topologySourceOf(text, file);
    return { file, text, source, order: file.named ? Number.MAX_SAFE_INTEGER : (source?.order?.(file) ?? 0) };
  });
  for (const { file, text, source } of inputs.sort((a, b) => a.order - b.order)) {
    try {
      refuseUnmarkedUtf16(text);
      if (source) (collectors.get(source) ?? written).add(text, file);
      else if (file.named && /\.(?:ya?ml|json)$/i.test(file.path)) throw new ChaosGraphError(UNKNOWN);
      else if (file.named) written.add(text, file);
    } catch (error) {
      if (!(error instanceof ChaosGraphError)) throw error;
      const damage =
        /not valid|neither/.test(error.message) && pastingDamage(text, (clean) => !!topologySourceOf(clean));
      throw new ChaosGraphError(`${file.path}: ${error.message}${damage ? `. Also, ${damage}` : ""}`);
    }
  }

  const declared = written.declarations();
  const discovered = [...collectors.values()].flatMap((collector) => collector.declarations().services);
  warnings.push(...undecodableNames({ ...declared, services: [...declared.services, ...discovered] }));
  const topology = topologyOf({ ...declared, services: withDiscovered(declared.services, discovered, warnings) });
  if (topology.services.length + topology.experiments.length > 0) return { topology, warnings };
  throw new ChaosGraphError(
    `${files.length === 1 ? `${files[0]?.path}: no` : "No"} service is declared. ` +
      "Add a [[service]] entry with a name for each, or give files with Compose services or Backstage components",
  );
}
