import { firstOfEach } from "../../base/collections.ts";
import { kindOf } from "../../model/graph.ts";
import type { Note } from "../../model/note.ts";
import { inPlace } from "../../present/breaks.ts";
import { minuteOf } from "../../present/states.ts";
import { isConclusive } from "../../state/scope.ts";
import { placeOf, trackKey } from "../../view/place.ts";
import { type RunRef, timeOfRun } from "../../view/series.ts";
import type { Retirement, VoidRun } from "../decisions.ts";
import { isolated, nodeName, type ReportSection, runLine, stateBadge, tableOf, timeInWords } from "../elements.ts";
import type { Report } from "../gather.ts";
import { type Content, html } from "../markup.ts";

const VERBS = { void: "Voided by", restore: "Restored by", note: "By" };

/** Only those that have something to list. */
export function decisionSections({ decisions: { voidRuns, retirements, notes } }: Report): ReportSection[] {
  return [
    ...listing(
      "Void runs",
      "A void run counts as inconclusive at every date, so the run before it decides. A restored run counts again.",
      tableOf("void", ["Experiment", "Run", "Its journal shows", "Reason"], voidRuns.map(voidRow)),
    ),
    ...listing(
      "Retired experiments",
      "Their runs count toward no result in this report.",
      tableOf("retired", ["Experiment", "Retired", "Last conclusive runs"], retirements.map(retiredRow)),
    ),
    ...listing(
      "Notes",
      "What people have noted on runs, experiments and services, the newest first.",
      tableOf("notes", ["About", "Note"], notes.map(noteRow)),
    ),
  ];
}

function listing(title: string, introduction: string, table: Content): ReportSection[] {
  return table ? [{ title, body: html`<p>${introduction}</p>${table}` }] : [];
}

function voidRow({ id, run, recorded, restored, notes, decidedLater }: VoidRun): Content[] {
  return [
    nodeName(run.series.outline.experiment),
    [timeAndPlace(run), runLine(id)],
    [recorded && stateBadge(recorded), html`<small>${restored ? "counts again" : "does not count"}</small>`],
    [notes.map(signed), decidedLater && html`<strong>Decided after the date of this report.</strong>`],
  ];
}

function retiredRow({ experiment, day, runs }: Retirement): Content[] {
  const last = firstOfEach(runs.filter(isConclusive), ({ series }) => trackKey(series.outline));
  return [
    nodeName(experiment),
    day ? `From ${day}` : "Without a date, and so left out at every date",
    last.length > 0
      ? last.map((run) => html`<div>${stateBadge(run.series.outline.verdict)} ${timeAndPlace(run)}</div>`)
      : "None",
  ];
}

function noteRow(note: Note): Content[] {
  const kind = kindOf(note.node);
  return [kind === "journal" ? runLine(note.node) : [nodeName(note.node), html`<small>${kind}</small>`], signed(note)];
}

function signed({ text, link, by, at, action }: Note): Content {
  // Another program may have written the store, so the scheme is checked here too.
  const address =
    link && (/^https?:\/\//.test(link) ? html`<a href="${link}" rel="noreferrer">${link}</a>` : isolated(link));
  return html`<div>${isolated(text)} ${address}<small>${VERBS[action ?? "note"]} ${isolated(by)}, ${minuteOf(at)}</small></div>`;
}

function timeAndPlace(run: RunRef): Content {
  const { outline } = run.series;
  return [timeInWords(timeOfRun(run), outline.undated), isolated(inPlace(placeOf(outline)))];
}
