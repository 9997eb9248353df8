import type { JsonObject } from "../base/json.ts";
import { formatTime } from "../base/time.ts";
import { idOf } from "../model/graph.ts";
import type { Outline } from "../model/outline.ts";
import type { EngineNode, JournalTable } from "./engine/protocol.ts";
import { propertiesOf, propertyOf } from "./properties.ts";
import type { Properties, Schema } from "./schema.ts";

export interface JournalRow {
  readonly runId: string;
  readonly ts: bigint;
  /** As stored. */
  readonly attrs: JsonObject;
}

/** What a run's key gives, whatever its attrs say. */
const FROM_KEY = ["id", "started_at", "started_at_ns"];

function factsOf({ status, verdict, failed_rollbacks }: Outline): Properties & { kind: string } {
  return { kind: "journal", label: status, status, verdict, ...(failed_rollbacks && { failed_rollbacks }) };
}

export function journalNode(outline: Outline, { runId, ts, attrs }: JournalRow): EngineNode {
  const own = { id: idOf("journal", runId), started_at: formatTime(ts), started_at_ns: ts };
  return Object.assign(propertiesOf(attrs), factsOf(outline), own);
}

/**
 * The same as `journalNode` gives, with no object for each run. A table's names become part of a statement, so there
 * is none if another tool left an attr that is no plain word. `schema` is shown every value.
 */
export function journalTable(
  outline: Outline,
  journals: readonly JournalRow[],
  schema: Schema,
): JournalTable | undefined {
  const facts = factsOf(outline);
  const names = new Set<string>();
  for (const { attrs } of journals) for (const name in attrs) names.add(name);
  for (const name of [...FROM_KEY, ...Object.keys(facts)]) names.delete(name);
  if (![...names].every((name) => /^\w+$/.test(name))) return undefined;

  const first = journals[0]?.attrs ?? {};
  const varying = [...names].filter((name) => journals.some(({ attrs }) => attrs[name] !== first[name]));
  const constant = Object.entries(first).filter(([name]) => names.has(name) && !varying.includes(name));
  const shared = { ...propertiesOf(Object.fromEntries(constant)), ...facts };
  schema.observe("node", "journal", shared);
  const rows = journals.map(({ runId, ts, attrs }) => {
    const row: unknown[] = [runId, ts, formatTime(ts)];
    for (const name of varying) {
      const value = propertyOf(name, attrs[name]);
      if (value !== null) schema.observe("node", "journal", { [name]: value });
      row.push(value);
    }
    return row;
  });
  const { experiment, environment } = outline;
  return { experiment, environment, shared, columns: ["started_at", ...varying], rows };
}
