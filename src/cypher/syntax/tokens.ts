import { ChaosGraphError } from "../../base/errors.ts";

export interface Token {
  /** A `name` was in backticks, so it is never a keyword. */
  readonly kind: "word" | "name" | "string" | "number" | "parameter" | "mark" | "end";
  /** Without quotes, escapes or the `$`. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const LEXEME = new RegExp(
  [
    String.raw`(?<space>\s+|//[^\r\n]*|/\*[^]*?\*/)`,
    String.raw`(?<word>[\p{ID_Start}_]\p{ID_Continue}*)`,
    "(?<name>`(?:[^`]|``)*`)",
    String.raw`(?<string>'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*")`,
    String.raw`(?<number>0x[\da-fA-F]+|0o[0-7]+|(?:\d+(?:_\d+)*(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?)`,
    String.raw`(?<parameter>\$(?:\p{ID_Continue}+|\x60[^\x60]+\x60))`,
    String.raw`(?<mark>\.\.|<>|!=|<=|>=|=~|\|\||/(?!\*)|[-+*%^=<>()[\]{},.:;|&!])`,
  ].join("|"),
  "uy",
);

const KINDS = ["word", "name", "string", "number", "parameter", "mark"] as const;
const ESCAPES: Readonly<Record<string, string>> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** The tokens of a query, without spaces and comments. The last is of the kind `end`. */
export function tokenize(query: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < query.length; start = LEXEME.lastIndex) {
    LEXEME.lastIndex = start;
    const groups = LEXEME.exec(query)?.groups;
    if (!groups) {
      const unclosed = /['"`/]/.test(query.charAt(start));
      throw errorAt(query, start, unclosed ? "This quote or comment is never closed" : "This is not Cypher");
    }
    const kind = KINDS.find((one) => groups[one] !== undefined);
    if (kind) tokens.push({ kind, text: unquote(kind, groups[kind] ?? ""), start, end: LEXEME.lastIndex });
  }
  return [...tokens, { kind: "end", text: "", start: query.length, end: query.length }];
}

function unquote(kind: Token["kind"], text: string): string {
  if (kind === "name") return text.slice(1, -1).replaceAll("``", "`");
  if (kind === "parameter") return text.slice(1).replaceAll("`", "");
  if (kind !== "string") return text;
  // Any other backslash stays, as a regular expression needs it to.
  return text
    .slice(1, -1)
    .replace(/\\(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[bfnrt'"\\])/g, (_all, code: string) =>
      code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
}

/** Whether the token is this mark, or this keyword in any case. */
export function spells(token: Token | undefined, text: string): boolean {
  return token?.kind === "mark" ? token.text === text : token?.kind === "word" && token.text.toUpperCase() === text;
}

export function errorAt(query: string, offset: number, problem: string, cure = ""): ChaosGraphError {
  const lines = query.slice(0, offset).split("\n");
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  const near = query.slice(offset, offset + 30).replace(/\s+/g, " ");
  return new ChaosGraphError(`${problem} (${near ? `${place}: ${near}` : "at the end"}).${cure && ` ${cure}`}`);
}
