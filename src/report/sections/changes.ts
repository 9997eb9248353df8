import { minuteOf, type Tone } from "../../present/states.ts";
import type { ChangeKind } from "../../questions/changes.ts";
import {
  environmentLine,
  isolated,
  nodeName,
  nodeNames,
  type ReportSection,
  runLine,
  stateBadge,
  tableOf,
  timeInWords,
  toneBadge,
} from "../elements.ts";
import type { Report } from "../gather.ts";
import { type Content, html, type Markup } from "../markup.ts";

type ListedChange = NonNullable<Report["changes"]>["changes"][number];

const KINDS: Readonly<Record<ChangeKind, readonly [Tone, string]>> = {
  broke: ["bad", "broke"],
  rollback_failed: ["bad", "rollback failed"],
  slower_recovery: ["warn", "slower recovery"],
  went_stale: ["warn", "went stale"],
  fixed: ["good", "fixed"],
  first_pass: ["good", "first pass"],
};

export function changeSections({ changes, graph }: Report): ReportSection[] {
  if (!changes) return [];
  const row = (badge: Markup, one: ListedChange): Content[] => [
    [badge, one.flaky && [" ", stateBadge("flaky")]],
    [nodeName(one.experiment), environmentLine(one.environment)],
    [html`<div>${detailOf(one)}</div>`, html`<small>${nodeNames(one.services)}</small>`],
    [timeInWords(one.at, graph.run(one.run)?.series.outline.undated), runLine(one.run)],
  ];
  const rows = [
    ...changes.changes.map((one) => row(toneBadge(...KINDS[one.kind]), one)),
    ...(changes.broke_and_fixed?.latest ?? []).map((one) => row(toneBadge("warn", "broke, then fixed"), one)),
  ];
  const since = minuteOf(changes.since);
  const body = html`<p>${rows.length > 0 ? `What changed since ${since}, the worst first.` : `No experiment changed its state since ${since}.`}</p>
${tableOf("changes", ["Change", "Experiment", "Detail and services", "When"], rows)}`;
  return [{ title: "Changes", body }];
}

function detailOf({ reason, steps, times, from_s, to_s }: ListedChange): Content {
  if (steps) return [isolated(steps.join(", ")), times === undefined ? " failed" : ` failed in ${times} runs`];
  if (to_s !== undefined) return `Recovery took ${from_s} s, and takes ${to_s} s`;
  return reason && isolated(reason);
}
