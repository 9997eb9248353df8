import { oneLine } from "../base/text.ts";
import { nameOf } from "../model/graph.ts";
import { controlState } from "../present/states.ts";
import type { Report } from "./gather.ts";

const COLUMNS =
  "framework control service status strength experiment run started_at environment journal journal_sha256".split(" ");

/** A row for each control and service. The byte order mark is how Excel knows UTF-8. */
export function evidenceCsv({ controls, runs }: Report): string {
  const rows = controls.flatMap(({ article, cells }) =>
    cells.map((cell) => {
      const run = cell.run === undefined ? undefined : runs.get(cell.run);
      return [
        article.framework,
        article.control_id,
        nameOf(cell.service_id),
        controlState(cell),
        cell.evidence_strength,
        run && nameOf(run.experiment),
        cell.run,
        cell.started_at,
        cell.environment,
        run?.source,
        run?.digest,
      ];
    }),
  );
  return `\ufeff${[COLUMNS, ...rows].map((row) => `${row.map(csvField).join(",")}\r\n`).join("")}`;
}

/**
 * A spreadsheet takes a cell that starts with = + - or @ for a formula, quoted or not, and an apostrophe makes it text.
 * Where the list separator is a semicolon, a cell also starts after each of those.
 */
export function csvField(value: string | null | undefined): string {
  const text = oneLine(value ?? "").replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
