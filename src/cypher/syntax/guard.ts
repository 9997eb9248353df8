import { errorAt, spells, type Token } from "./tokens.ts";

const WRITES = ["CREATE", "MERGE", "INSERT", "SET", "REMOVE", "DELETE", "DETACH", "FOREACH", "DROP", "ALTER"];

export const READING_CLAUSES = "MATCH, OPTIONAL MATCH, WHERE, WITH, UNWIND, CALL { … }, RETURN and UNION";

/**
 * Refuses by name what a query must never do. Nothing rests on this list being complete: the parser knows reading
 * clauses only, and the engine is given what we print from the parsed query, never the caller's text.
 */
export function guard(query: string, tokens: readonly Token[]): void {
  for (const [at, token] of tokens.entries()) {
    const problem = problemWith(token, tokens[at - 1], tokens[at + 1]);
    if (problem) {
      throw errorAt(query, token.start, `Cypher here is read-only: ${problem}`, `Use only ${READING_CLAUSES}.`);
    }
  }
}

function problemWith(token: Token, before: Token | undefined, after: Token | undefined): string | undefined {
  if (spells(token, ";")) return after?.kind === "end" ? undefined : "a second statement is refused";
  const isName = spells(before, ".") || spells(before, ":") || spells(before, "AS") || spells(after, ":");
  if (token.kind !== "word" || isName) return undefined;
  const word = token.text.toUpperCase();
  if (WRITES.includes(word)) return `${word} is refused`;
  if (word === "LOAD" && spells(after, "CSV")) return "LOAD CSV is refused";
  if (word === "CALL" && !spells(after, "{") && !spells(after, "(")) return "a procedure call is refused";
  return undefined;
}
