import { basename, dirname } from "node:path";
import { ChaosGraphError } from "../../base/errors.ts";
import type { Topology } from "../../model/topology.ts";
import { Field } from "../../parse/field.ts";
import { parseDocument } from "../../parse/syntax.ts";
import { decodeText } from "../../parse/text.ts";
import { parseYaml } from "../../parse/yaml.ts";
import { pastingFault } from "../near-misses.ts";
import { BackstageCatalog } from "./backstage.ts";
import { ComposeProject } from "./compose.ts";
import { type Declarations, type Naming, topologyOf } from "./declarations.ts";
import { addDiscovered } from "./discovery.ts";
import { topologyFormatOf } from "./formats.ts";
import { PlacedError, readTumultTopology } from "./tumult.ts";

export interface TopologyFile {
  readonly path: string;
  readonly bytes: Uint8Array;
  /** False for a file merely found in a folder, which is passed over unless it is a topology. */
  readonly named: boolean;
}

const COMPOSE_FILE = /compose[^/\\]*\.(?:ya?ml|json)$/i;

/** One topology from all the files. Throws for the first fault, naming its place, since half a topology misleads. */
export function readTopology(
  files: readonly TopologyFile[],
  serviceName: Naming,
): { topology: Topology; warnings: string[] } {
  const found: Declarations = { serviceName, services: [], experiments: [], warnings: [] };
  const [compose, backstage] = [new ComposeProject(found.warnings), new BackstageCatalog(found.warnings)];
  // Compose takes the files that it is given for one project, which lives where the first does.
  let home: string | undefined;
  for (const { path, bytes, named } of inMergeOrder(files)) {
    const text = decodeText(bytes);
    const format = topologyFormatOf(text, named || COMPOSE_FILE.test(path));
    try {
      if (format === "Backstage catalog" && !named && /\$\{\{|\{%/.test(text)) {
        found.warnings.push(`${path}: passed over, as it is a template.`);
      } else if (format === "Backstage catalog") {
        for (const entity of documentsOf(text)) backstage.add(entity, path);
      } else if (format === "Docker Compose") {
        if (named) home ??= dirname(path);
        else if (!COMPOSE_FILE.test(path)) continue;
        for (const file of documentsOf(text)) compose.add(file, path, home ?? dirname(path));
      } else if (!format && named && /\.(?:ya?ml|json)$/i.test(path)) {
        throw new ChaosGraphError(
          "neither a Docker Compose file nor a Backstage catalog. Name one, or a TOML topology",
        );
      } else if (format || named) readTumultTopology(text, path, found);
    } catch (error) {
      if (!(error instanceof ChaosGraphError) || error instanceof PlacedError) throw error;
      const isSyntax = /not valid|neither/.test(error.message);
      const pasted = isSyntax ? pastingFault(text, (cleaned) => topologyFormatOf(cleaned) !== undefined) : undefined;
      throw new ChaosGraphError(`${path}: ${error.message}${pasted ? `. Also, ${pasted}` : ""}`);
    }
  }
  addDiscovered([...backstage.services(), ...compose.services()], found);
  if (found.services.length + found.experiments.length === 0) {
    const where = files.length === 1 ? `${files[0]?.path}: no` : "No";
    throw new ChaosGraphError(
      `${where} service is declared. Add a [[service]] entry with a name for each, ` +
        "or give files with Compose services or Backstage components",
    );
  }
  return { topology: topologyOf(found), warnings: found.warnings };
}

/** Named files keep their order. In a folder, `compose.yaml` goes before its overlays, which have longer names. */
function inMergeOrder(files: readonly TopologyFile[]): TopologyFile[] {
  const rank = ({ path, named }: TopologyFile): number =>
    named ? Number.MAX_SAFE_INTEGER : COMPOSE_FILE.test(path) ? basename(path).length : 0;
  return files.toSorted((a, b) => rank(a) - rank(b));
}

/** Backstage's API gives its entities as one JSON list. */
function documentsOf(text: string): Field[] {
  const documents = /^\s*(?:\{\s*"|\[\s*\{)/.test(text) ? [new Field(parseDocument(text, "JSON"))] : parseYaml(text);
  return documents.flatMap((document) => (Array.isArray(document.value) ? document.list() : document));
}
