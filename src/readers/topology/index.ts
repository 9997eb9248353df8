import { ChaosGraphError } from "../../model/errors.ts";
import type { Topology } from "../../model/topology.ts";
import { decodeText } from "../encoding.ts";
import { type Declarations, type Naming, topologyOf } from "./declarations.ts";
import { isTumultTopology, PlacedError, readTumultTopology } from "./tumult.ts";

export interface TopologyFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  /** False for a file merely found in a folder, which is passed over unless it is a topology. */
  readonly named: boolean;
}

/** One topology from all the files. Throws for the first fault, naming its place, since half a topology misleads. */
export function readTopology(
  files: readonly TopologyFile[],
  serviceName: Naming,
): { topology: Topology; warnings: string[] } {
  const found: Declarations = { serviceName, services: [], experiments: [], warnings: [] };
  for (const { path, bytes, named } of files) {
    const text = decodeText(bytes);
    try {
      if (named || isTumultTopology(text)) readTumultTopology(text, path, found);
    } catch (error) {
      if (!(error instanceof ChaosGraphError) || error instanceof PlacedError) throw error;
      throw new ChaosGraphError(`${path}: ${error.message}`);
    }
  }
  if (found.services.length + found.experiments.length === 0) {
    const where = files.length === 1 ? `${files[0]?.path}: no` : "No";
    throw new ChaosGraphError(`${where} service is declared. Add a [[service]] entry with a name for each`);
  }
  return { topology: topologyOf(found), warnings: found.warnings };
}
