import { CATEGORIES } from "../../model/run.ts";
import { stateIn } from "../../present/states.ts";
import { nodeName, type ReportSection, stateBadge, tableOf } from "../elements.ts";
import type { Report } from "../gather.ts";
import { html } from "../markup.ts";

export function coverageSection({ coverage }: Report): ReportSection {
  const categories = CATEGORIES.filter((category) => coverage.some((row) => stateIn(row, category)));
  const rows = coverage.map((row) => [
    nodeName(row.id),
    row.dependents,
    ...categories.map((category) => stateIn(row, category)).map((state) => state && stateBadge(state)),
  ]);
  const body = html`<p>Each service against each category of fault, the most depended-on first.</p>
${tableOf("coverage", ["Service", "Dependents", ...categories], rows)}`;
  return { title: "Coverage", body };
}
