import { type Link, RUN_KINDS } from "../schema.ts";
import type { Hop } from "../syntax/tree.ts";

// Which kinds of node a pattern can match, judged by the kinds that each relation joins. It may name too many, never too few.

export interface PatternStep extends Pick<Hop, "direction" | "length"> {
  readonly relations: readonly string[];
}

export interface ReachableKinds {
  /** For each node of the pattern. */
  readonly kinds: readonly (readonly string[])[];
  readonly touchesRuns: boolean;
}

/** `allowed` has the kinds that each node's own labels allow, and `steps` what lies between them. */
export function reach(
  allowed: readonly (readonly string[])[],
  steps: readonly PatternStep[],
  links: readonly Link[],
): ReachableKinds {
  const kinds = [...allowed];
  const at = (index: number): readonly string[] => kinds[index] ?? [];
  for (const [index, step] of steps.entries())
    kinds[index + 1] = common(at(index + 1), walk(at(index), step, links, false));
  const between: string[] = [];
  for (const [index, step] of [...steps.entries()].reverse()) {
    const back = walk(at(index + 1), step, links, true);
    kinds[index] = common(at(index), back);
    if (step.length) between.push(...common(walk(at(index), step, links, false), back));
  }
  return { kinds, touchesRuns: common([...kinds.flat(), ...between], RUN_KINDS).length > 0 };
}

/** The kinds at which a step can arrive, or on its way pass. */
function walk(from: readonly string[], step: PatternStep, links: readonly Link[], backwards: boolean): string[] {
  const { relations, direction, length } = step;
  const moves = links
    .filter(({ rel }) => relations.includes(rel))
    .flatMap(({ src, dst }) => [
      ...(direction === (backwards ? "out" : "in") ? [] : [{ start: src, end: dst }]),
      ...(direction === (backwards ? "in" : "out") ? [] : [{ start: dst, end: src }]),
    ]);
  const reached = new Set(length?.min === 0 ? from : []);
  let frontier = from;
  for (let left = length ? (length.max ?? Number.POSITIVE_INFINITY) : 1; left > 0 && frontier.length > 0; left--) {
    frontier = moves.filter(({ start, end }) => frontier.includes(start) && !reached.has(end)).map(({ end }) => end);
    for (const kind of frontier) reached.add(kind);
  }
  return [...reached];
}

export function common(a: readonly string[], b: readonly string[]): string[] {
  return a.filter((name) => b.includes(name));
}
