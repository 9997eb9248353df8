import type { Reading } from "../reader.ts";

/** Every text that is, or may become, part of a node's id. A provider's arguments count, since they name services. */
export function namesIn({ runs, definitions }: Reading): string[] {
  const entries = [
    ...runs.flatMap((run) => [...run.steps, ...run.checks, ...run.rollbacks]),
    ...definitions.flatMap(({ method, hypothesis, guards, rollbacks }) => [
      ...method,
      ...hypothesis,
      ...guards,
      ...rollbacks,
    ]),
  ];
  return textsIn([
    [...runs, ...definitions].map(({ title, target, variables }) => [title, target, variables]),
    runs.map(({ id }) => id),
    entries.map((entry) => [entry.name, "services" in entry && entry.services, "provider" in entry && entry.provider]),
  ]);
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
