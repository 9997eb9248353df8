/** A whole number is a `bigint`, so a `number` is always a float. */
export type Literal = null | boolean | bigint | number | string;

export type Entry = readonly [key: string, value: Expression];

export type Expression =
  | { readonly kind: "literal"; readonly value: Literal }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "list"; readonly items: readonly Expression[] }
  | { readonly kind: "map"; readonly entries: readonly Entry[] }
  | {
      readonly kind: "mapProjection";
      readonly of: Expression;
      readonly all: boolean;
      readonly entries: readonly Entry[];
    }
  | { readonly kind: "property"; readonly of: Expression; readonly name: string }
  | { readonly kind: "index"; readonly of: Expression; readonly index: Expression }
  | { readonly kind: "slice"; readonly of: Expression; readonly from?: Expression; readonly to?: Expression }
  | { readonly kind: "hasLabel"; readonly of: Expression; readonly labels: Labels }
  | { readonly kind: "unary"; readonly operator: "NOT" | "-" | "IS NULL" | "IS NOT NULL"; readonly of: Expression }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: "logic"; readonly operator: string; readonly operands: readonly Expression[] }
  | { readonly kind: "case"; readonly branches: readonly Branch[]; readonly otherwise?: Expression }
  | FunctionCall
  | Iteration
  | Reduction
  | Subquery;

export interface Branch {
  readonly when: Expression;
  readonly result: Expression;
}

/** `count(*)` has no arguments. */
export interface FunctionCall {
  readonly kind: "call";
  readonly name: string;
  readonly distinct: boolean;
  readonly args: readonly Expression[];
}

/** A list comprehension, or a quantifier. */
export interface Iteration {
  readonly kind: "iteration";
  readonly form: "list" | "all" | "any" | "none" | "single";
  readonly variable: string;
  readonly list: Expression;
  readonly where?: Expression;
  readonly result?: Expression;
}

export interface Reduction {
  readonly kind: "reduce";
  readonly total: string;
  readonly initial: Expression;
  readonly variable: string;
  readonly list: Expression;
  readonly step: Expression;
}

/** A pattern inside an expression: `EXISTS {}`, `COUNT {}`, a `bare` pattern, or with a result its comprehension. */
export interface Subquery {
  readonly kind: "subquery";
  readonly form: "exists" | "count" | "bare" | "list";
  readonly matches: readonly Match[];
  readonly result?: Expression;
}

/** Every group must hold, by any one of its names: `:a|b:c` is `[[a, b], [c]]`. */
export type Labels = readonly (readonly string[])[];

export interface Element {
  readonly variable?: string;
  readonly labels: Labels;
  readonly properties: readonly Entry[];
  readonly where?: Expression;
}

export interface Hop extends Element {
  readonly direction: "out" | "in" | "either";
  readonly length?: { readonly min: number; readonly max?: number };
  readonly to: Element;
}

export interface Pattern {
  readonly variable?: string;
  readonly shortest?: "shortestPath" | "allShortestPaths";
  readonly from: Element;
  readonly hops: readonly Hop[];
}

export interface Match {
  readonly kind: "match";
  readonly optional: boolean;
  readonly patterns: readonly Pattern[];
  readonly where?: Expression;
}

export interface Item {
  readonly name: string;
  readonly value: Expression;
}

export interface Projection {
  readonly kind: "with" | "return";
  readonly distinct: boolean;
  readonly star: boolean;
  readonly items: readonly Item[];
  readonly order: readonly { readonly by: Expression; readonly descending: boolean }[];
  readonly skip?: bigint;
  readonly limit?: bigint;
  readonly where?: Expression;
}

export type Clause =
  | Match
  | Projection
  | { readonly kind: "unwind"; readonly list: Expression; readonly variable: string }
  | { readonly kind: "call"; readonly imports?: readonly string[] | "*"; readonly query: Query };

export interface Part {
  readonly clauses: readonly Clause[];
  readonly result: Projection;
}

export interface Query {
  /** More than one in a `UNION`. */
  readonly parts: readonly Part[];
  readonly keepsDuplicates: boolean;
}

/** Equal for expressions that are written alike. */
export function signature(expression: Expression): string {
  return JSON.stringify(expression, (_key, value: unknown) => (typeof value === "bigint" ? [String(value)] : value));
}
