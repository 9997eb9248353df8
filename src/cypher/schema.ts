import { isObject } from "../base/json.ts";
import { KINDS, type Kind, MULTI_VALUED, RELATIONS, type Relation } from "../model/graph.ts";
import { SIZE_UNITS } from "../model/size.ts";
import {
  anyOf,
  BOOLEAN,
  type Entity,
  either,
  FLOAT,
  INTEGER,
  listOf,
  NANOSECONDS,
  NULL,
  STRING,
  type Type,
} from "./types.ts";

export type Properties = Readonly<Record<string, unknown>>;

/** That a relation joins two kinds. */
export interface Link {
  readonly src: string;
  readonly rel: string;
  readonly dst: string;
}

export const RUN_KINDS: readonly string[] = ["journal", "deviation"];

/** Only Cypher has this relation. */
export const PROOF = "proof";

const strings = (names: string): Record<string, Type> => Object.fromEntries(names.split(" ").map((n) => [n, STRING]));
const STRINGS = listOf(STRING);
const HALT = { ...strings("guard_name observed safe_condition"), breach_count: INTEGER, breached_at_ns: NANOSECONDS };
const CATEGORY = { category: STRING, categories: STRINGS };
const PLACE = { ...CATEGORY, ...strings("via endpoint namespace"), endpoints: STRINGS, namespaces: STRINGS };
const CONTROL = strings("strength framework control_id");

const NODES: Readonly<Record<Kind, Record<string, Type>>> = {
  experiment: { state: STRING },
  fault: strings("plugin function process activity"),
  service: {
    ...strings("state broke_as owner tier health check namespace selector workload added_at"),
    declared: BOOLEAN,
    compose: BOOLEAN,
    aliases: STRINGS,
    risks: STRINGS,
    sources: STRINGS,
  },
  journal: {
    ...strings("status verdict reason tool environment started_at target_system target_technology target_environment"),
    started_at_ns: NANOSECONDS,
    duration_ms: INTEGER,
    recovery_s: FLOAT,
    resilience_score: FLOAT,
    failed_rollbacks: STRINGS,
    builds: STRINGS,
  },
  deviation: { status: STRING, failing_actions: STRINGS, halt: { is: "map", fields: new Map(Object.entries(HALT)) } },
  compliance_article: strings("status framework control_id title evidence_type strength source_url last_verified"),
  coverage_gap: strings("plugin action"),
  fault_domain: strings("plugin"),
};

const EDGES: Readonly<Record<Relation, readonly [Kind, Kind, Record<string, Type>?]>> = {
  injects: ["experiment", "fault", CATEGORY],
  targets: ["experiment", "service", PLACE],
  yielded: ["experiment", "journal"],
  observed_on: ["fault", "service", PLACE],
  depends_on: ["service", "service", { ...strings("via added_at"), sources: STRINGS }],
  exhibited: ["journal", "deviation"],
  caused_by: ["deviation", "fault", { basis: STRING }],
  maps_to_compliance: ["experiment", "compliance_article", CONTROL],
  evidences: ["experiment", "compliance_article", CONTROL],
  watches: ["experiment", "service"],
  failed_on: ["deviation", "service"],
  gap_in: ["coverage_gap", "fault_domain"],
};

const EVERY_NODE = strings("id kind label");
const OF_A_RUN = { ts: NANOSECONDS, ...strings("run_id environment"), environments: STRINGS };
const EVERY_EDGE = { runs: INTEGER, ...OF_A_RUN };
const SIZE: Type = { is: "map", fields: new Map(SIZE_UNITS.map((unit) => [unit, { is: "number" }])) };
const OF_A_PROOF = {
  ...CATEGORY,
  ...strings("state checked link"),
  held_at: SIZE,
  broke_at: SIZE,
  builds: STRINGS,
  ...OF_A_RUN,
};

/** The labels, relations and properties of a snapshot: ours, whether or not it has any yet, and all that it was shown. */
export class Schema {
  readonly #properties = {
    node: new Map<string, Map<string, Type>>(),
    relationship: new Map<string, Map<string, Type>>(),
  };
  readonly #links = new Map<string, Link>();
  readonly #lists = new Set<string>();

  constructor() {
    const { node, relationship } = this.#properties;
    for (const kind of KINDS) node.set(kind, new Map(Object.entries({ ...EVERY_NODE, ...NODES[kind] })));
    for (const rel of RELATIONS) {
      const [src, dst, own] = EDGES[rel];
      relationship.set(rel, new Map(Object.entries({ ...EVERY_EDGE, ...own })));
      this.addLink({ src, rel, dst });
    }
    relationship.set(PROOF, new Map(Object.entries(OF_A_PROOF)));
    this.addLink({ src: "service", rel: PROOF, dst: "service" });
  }

  /** The kinds, or the relations. */
  names(of: "node" | "relationship"): string[] {
    return [...this.#properties[of].keys()];
  }

  links(): Link[] {
    return [...this.#links.values()];
  }

  /** The properties that an entity may have. */
  fields({ is, names }: Entity): ReadonlyMap<string, Type> {
    const fields = new Map<string, Type>();
    if (is === "path") return fields;
    for (const name of names) {
      for (const [key, type] of this.#properties[is].get(name) ?? []) fields.set(key, widen(fields.get(key), type));
    }
    return fields;
  }

  /** Whether any relationship that this may be was seen with one of the `MULTI_VALUED` lists. */
  hasList({ names }: Entity, list: string): boolean {
    return names.some((name) => this.#lists.has(`${name}\0${list}`));
  }

  addLink(link: Link): void {
    this.#links.set(`${link.src}\0${link.rel}\0${link.dst}`, link);
  }

  /** Takes over what `earlier` saw of runs that are not loaded again. */
  includeRunsOf(earlier: Schema): void {
    for (const kind of RUN_KINDS) {
      const known = this.#properties.node.get(kind);
      for (const [key, type] of earlier.#properties.node.get(kind) ?? []) known?.set(key, widen(known.get(key), type));
    }
  }

  observe(of: "node" | "relationship", name: string, properties: Properties): void {
    const known = this.#properties[of].get(name) ?? new Map<string, Type>();
    this.#properties[of].set(name, known);
    for (const key in properties) {
      const [before, seen] = [known.get(key), typeOf(properties[key])];
      if (before !== seen) known.set(key, widen(before, seen));
    }
    if (of === "relationship")
      for (const { all } of MULTI_VALUED) if (all in properties) this.#lists.add(`${name}\0${all}`);
  }
}

/** JSON writes 2.0 as 2, so a property with any fraction is a float throughout. */
function widen(known: Type | undefined, seen: Type): Type {
  const type = known === seen ? seen : either(known ?? NULL, seen);
  return type.is === "number" ? FLOAT : type;
}

function typeOf(value: unknown): Type {
  if (typeof value === "string") return STRING;
  if (typeof value === "boolean") return BOOLEAN;
  // Only times are held as bigints.
  if (typeof value === "bigint") return NANOSECONDS;
  if (typeof value === "number") return Number.isInteger(value) ? INTEGER : FLOAT;
  if (Array.isArray(value)) return listOf(anyOf(value.map(typeOf)));
  if (!isObject(value)) return NULL;
  return { is: "map", fields: new Map(Object.entries(value).map(([name, field]) => [name, typeOf(field)])) };
}
