import { ChaosGraphError } from "../base/errors.ts";

/**
 * What an expression gives, if not null. The engine answers null to a type error and often holds a node or a
 * relationship as a bare integer, so only these types can tell a wrong query from an empty answer, or a node from a count.
 */
export type Type =
  | { readonly is: Scalar; readonly epoch?: Epoch }
  | { readonly is: "list"; readonly of: Type }
  | { readonly is: "map"; readonly fields: ReadonlyMap<string, Type> }
  | Entity;

/** A `number` may be either an integer or a float. A `mixed` value may be anything that holds no entity. */
export type Scalar =
  "null" | "boolean" | "integer" | "float" | "number" | "string" | "date" | "datetime" | "duration" | "mixed";

/** Marks a number as a moment, counted from 1970. */
export interface Epoch {
  /** The nanoseconds in its unit. */
  readonly tickNs: number;
  /** The query has done arithmetic on it, perhaps with another unit in mind. */
  readonly computed?: true;
  /** A number of no known unit was taken from it. If that was a moment too, this is the time between them. */
  readonly mayBeSpan?: boolean;
}

export interface Entity {
  readonly is: "node" | "relationship" | "path";
  /** The kinds or relations that it may be of. */
  readonly names: readonly string[];
  /** The engine has forgotten what it is, and would read a relationship's properties from the node of its number. */
  readonly loose?: boolean;
}

export const NULL: Type = { is: "null" };
export const BOOLEAN: Type = { is: "boolean" };
export const INTEGER: Type = { is: "integer" };
export const FLOAT: Type = { is: "float" };
export const STRING: Type = { is: "string" };
export const DATETIME: Type = { is: "datetime" };
export const DURATION: Type = { is: "duration" };
export const NANOSECONDS: Type = { is: "integer", epoch: { tickNs: 1 } };
export const MILLISECONDS: Type = { is: "integer", epoch: { tickNs: 1e6 } };
export const SECONDS: Type = { is: "integer", epoch: { tickNs: 1e9 } };

export const NUMBERS = ["integer", "float", "number"] as const;

export function listOf(of: Type): Type {
  return { is: "list", of };
}

export function itemOf(list: Type): Type {
  return list.is === "list" ? list.of : list;
}

export function isNumber({ is }: Type): boolean {
  return is === "integer" || is === "float" || is === "number";
}

export function epochOf(type: Type): Epoch | undefined {
  return "epoch" in type ? type.epoch : undefined;
}

/** A number's type, marked as a moment if `epoch` is given and as a plain number otherwise. */
export function withEpoch(type: Type, epoch: Epoch | undefined): Type {
  return type.is === "integer" || type.is === "float" || type.is === "number" ? { is: type.is, epoch } : type;
}

export function isEntity(type: Type): type is Entity {
  return "names" in type;
}

function holdsEntity(type: Type): boolean {
  if (type.is === "map") return [...type.fields.values()].some(holdsEntity);
  return type.is === "list" ? holdsEntity(type.of) : isEntity(type);
}

/** The type of a value that may be of either. */
export function either(a: Type, b: Type): Type {
  if (a.is === "null" || b.is === "null") return a.is === "null" ? b : a;
  if (a.is === "list" && b.is === "list") return listOf(either(a.of, b.of));
  if (a.is === "map" && b.is === "map") {
    const fields = new Map(a.fields);
    for (const [name, type] of b.fields) fields.set(name, either(fields.get(name) ?? NULL, type));
    return { is: "map", fields };
  }
  if (isEntity(a) && isEntity(b) && a.is === b.is) {
    return { is: a.is, names: [...new Set([...a.names, ...b.names])], loose: a.loose || b.loose };
  }
  if (a.is === b.is) return epochOf(b) && !epochOf(a) ? b : a;
  if (isNumber(a) && isNumber(b)) return { is: "number", epoch: epochOf(a) ?? epochOf(b) };
  if (!holdsEntity(a) && !holdsEntity(b)) return { is: "mixed" };
  throw new ChaosGraphError(
    `One list, CASE or column cannot hold both ${typeInWords(a)} and ${typeInWords(b)}. ` +
      "Use ids, as in n.id, or a map, as in {node: n, runs: 3}.",
  );
}

export function anyOf(types: Iterable<Type>): Type {
  return [...types].reduce(either, NULL);
}

/** The type after a step through which the engine forgets what an entity is. */
export function withEntitiesErased(type: Type): Type {
  if (type.is === "list") return listOf(withEntitiesErased(type.of));
  if (type.is !== "map") return isEntity(type) ? { ...type, loose: true } : type;
  return { is: "map", fields: new Map([...type.fields].map(([name, field]) => [name, withEntitiesErased(field)])) };
}

export function typeInWords({ is }: Pick<Type, "is">): string {
  return is === "mixed" ? "a value of mixed types" : `${is === "integer" ? "an" : "a"} ${is}`;
}
