import { ChaosGraphError } from "../base/errors.ts";

/**
 * What an expression gives, if not null. The engine answers null to a type error and often holds a node or a
 * relationship as a bare integer, so only these types can tell a wrong query from an empty answer, or a node from a count.
 */
export type Type =
  | { readonly is: Scalar }
  | { readonly is: "list"; readonly of: Type }
  | { readonly is: "map"; readonly fields: ReadonlyMap<string, Type> }
  | Entity;

/** A `number` may be either an integer or a float. A `mixed` value may be anything that holds no entity. */
export type Scalar =
  "null" | "boolean" | "integer" | "float" | "number" | "string" | "date" | "datetime" | "duration" | "mixed";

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
  if (a.is === b.is) return a;
  if (isNumber(a) && isNumber(b)) return { is: "number" };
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
