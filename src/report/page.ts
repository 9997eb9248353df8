import { createHash } from "node:crypto";
import { plural } from "../base/text.ts";
import { nameOf } from "../model/graph.ts";
import { CATEGORIES } from "../model/run.ts";
import { SERVICE_STATES } from "../model/states.ts";
import { CONTROL_STATES, controlState, minuteOf, STATES, type State, signOf, stateIn } from "../present/states.ts";
import { MAX_AGE_DAYS } from "../state/scope.ts";
import { evidenceCsv } from "./csv.ts";
import { type Control, decidingRun, type Report, type ReportCell, type ReportRun } from "./gather.ts";
import { mapFigure } from "./map.ts";
import { type Content, html, Markup } from "./markup.ts";
import { STYLE } from "./style.ts";

const MOST_NAMED = 40;

/** One file that needs nothing else, and whose policy lets it run and fetch nothing. */
export function reportPage(report: Report, version: string): string {
  const title = `Resilience testing evidence${report.subject.framework ? `: ${report.subject.framework}` : ""}`;
  const policy = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<h1>${title}</h1>
${[preamble(report, version), summary(report), map(report), weaknesses(report), evidence(report), coverage(report), terms()]}
</body>
</html>
`.source;
}

function preamble({ subject, madeAt, notices }: Report, version: string): Markup {
  const made = minuteOf(madeAt.toISOString());
  return html`<dl>
<dt>As of</dt><dd>${asOf(subject, madeAt)}</dd>
<dt>Environment</dt><dd>${subject.environment === undefined ? "All, each judged apart, with the worst shown." : text(subject.environment)}</dd>
<dt>Stale after</dt><dd>${plural(subject.max_age_days ?? MAX_AGE_DAYS, "day")}</dd>
<dt>Made</dt><dd>${made} by ChaosGraph ${version}. Times are in UTC.</dd>
</dl>
<p>This report shows what the journals of chaos experiments record. It is evidence toward controls, and no finding of compliance.
Experiments that the topology marks as retired are left out.</p>
${notices.map((notice) => html`<p class="notice">${text(notice)}</p>`)}`;
}

function asOf({ as_of }: Report["subject"], madeAt: Date): string {
  if (as_of === undefined) return minuteOf(madeAt.toISOString());
  return Date.parse(as_of) > madeAt.getTime()
    ? `${as_of}, which was still to come when this report was made. Ages are counted up to then.`
    : `${as_of}. Later runs are left out; the declared services and dependencies are today's.`;
}

function summary({ map, history, controls }: Report): Markup {
  const experiments = ["regressed", "failing", "stale", "unproven", "passing"] as const;
  const rows = controls.map(({ article, cells }) => [
    html`<a href="#${article.id}">${article.framework} ${article.control_id}</a>: ${article.title}`,
    ...CONTROL_STATES.map((state) => cells.filter((cell) => controlState(cell) === state).length),
  ]);
  return html`<h2>Summary</h2>
<dl>
<dt>${plural(map.count, "service")}</dt><dd>${tally(SERVICE_STATES, map.counts)}</dd>
<dt>${plural(history.count, "experiment")}</dt><dd>${tally(experiments, history.counts)}</dd>
</dl>
${table("controls", ["Services in each state, by control", ...CONTROL_STATES.map((state) => badge(state))], rows)}`;
}

function map({ map }: Report): Markup {
  return html`<section class="together"><h2>Service map</h2>
<p>${SERVICE_STATES.map((state) => [badge(state), " "])}</p>
${map.count > 0 ? mapFigure(map.map) : html`<p>No service is known.</p>`}</section>`;
}

function weaknesses({ weaknesses, runs }: Report): Markup {
  const rows = weaknesses.map((one) => {
    const run = runs.get(decidingRun(one));
    return [
      [name(one.id), run && run.services.length > 0 && html`<small>aimed at ${names(run.services)}</small>`],
      [
        badge(one.state),
        one.flaky && [" ", badge("flaky")],
        html`<small>since ${minuteOf(one.since)}</small>${environment(one.environment)}`,
      ],
      run && failure(run),
      run && html`${minuteOf(run.started_at)}<small><code>${text(run.run)}</code></small>`,
    ];
  });
  return html`<h2>Open weaknesses</h2>
<p>${rows.length > 0 ? "Experiments that broke and have not passed since on the same service, whichever control they map to." : "No experiment broke in its last conclusive run."}</p>
${table("weaknesses", ["Experiment", "State", "What failed", "Run"], rows)}`;
}

function failure({ reason, failed_checks, failed_rollbacks, caused_by, candidates }: ReportRun): Content {
  const lines = [
    ...failed_checks.map(({ name, observed, expected }) => [
      "Check “",
      text(name),
      "” failed",
      observed && [", saw ", text(observed)],
      expected && [", expected ", text(expected)],
    ]),
    failed_checks.length === 0 && reason && text(reason),
    caused_by.length > 0 && ["Caused by ", names(caused_by)],
    candidates && ["Caused by one of ", names(candidates)],
    ...failed_rollbacks.map(({ name }) => ["Rollback failed: ", text(name)]),
  ];
  return lines.map((line) => line && html`<div>${line}</div>`);
}

function evidence(report: Report): Markup {
  if (report.controls.length === 0)
    return html`<h2>Evidence</h2><p>No run counts toward a control of any framework.</p>`;
  const csv = `data:text/csv;base64,${Buffer.from(evidenceCsv(report)).toString("base64")}`;
  return html`<h2>Evidence</h2>
<p>For each control and service, the run that evidences or breaks it. A digest is the SHA-256 of the journal's file when
it was ingested. <a class="download" download="evidence.csv" href="${csv}">Save as CSV</a></p>
${report.controls.map((one) => control(one, report.runs))}`;
}

function control({ article, cells }: Control, runs: Report["runs"]): Markup {
  const rows = cells.flatMap((cell) => {
    const run = cell.run && runs.get(cell.run);
    return run ? [evidenceRow(cell, run)] : [];
  });
  const untested = cells.filter(({ run }) => !run).map(({ service_id }) => service_id);
  return html`<h3 id="${article.id}">${article.framework} ${article.control_id}: ${article.title}</h3>
<p class="muted">A pass is ${article.strength} evidence (${article.evidence_type}).</p>
${table("evidence", ["Service", "Status", "Experiment", "Started", "Run, journal and digest"], rows)}
${untested.length > 0 && html`<p>${badge("untested")} ${rows.length > 0 ? someOf(untested) : "on every service."}</p>`}`;
}

function someOf(services: readonly string[]): Content {
  const counted = `on ${plural(services.length, "service")}`;
  return services.length > MOST_NAMED ? `${counted}. The CSV names each.` : [`${counted}: `, names(services)];
}

function evidenceRow(cell: ReportCell, run: ReportRun): Content[] {
  const digest = run.digest ? html`<code>${run.digest}</code>` : "No digest was recorded for this run.";
  return [
    name(cell.service_id),
    badge(controlState(cell)),
    name(run.experiment),
    [minuteOf(run.started_at), environment(run.environment)],
    html`<code>${text(run.run)}</code>${run.source && html`<small>${text(run.source)}</small>`}<div>${digest}</div>`,
  ];
}

function coverage({ coverage }: Report): Markup {
  const categories = CATEGORIES.filter((category) => coverage.some((row) => stateIn(row, category)));
  const rows = coverage.map((row) => [
    name(row.id),
    row.dependents,
    ...categories.map((category) => stateIn(row, category)).map((state) => state && badge(state)),
  ]);
  return html`<h2>Coverage</h2>
<p>Each service against each category of fault, the most depended-on first.</p>
${table("coverage", ["Service", "Dependents", ...categories], rows)}`;
}

function terms(): Markup {
  const entries = Object.entries(STATES).map(
    ([state, { meaning }]) => html`<dt>${badge(state as State)}</dt><dd>${meaning}</dd>`,
  );
  return html`<section class="together"><h2>Terms</h2><dl>${entries}</dl></section>`;
}

function table(kind: string, head: readonly Content[], rows: readonly (readonly Content[])[]): Content {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  const columns = head.map((cell) => html`<th scope="col">${cell}</th>`);
  return (
    rows.length > 0 && html`<table class="${kind}"><thead><tr>${columns}</tr></thead><tbody>\n${body}</tbody></table>`
  );
}

function badge(state: State, label: string = state): Markup {
  return html`<span class="state ${STATES[state].tone}">${signOf(state)} ${label}</span>`;
}

function tally<Counted extends State>(states: readonly Counted[], counts: Record<Counted, number>): Content {
  return states.map((state) => counts[state] > 0 && [badge(state, `${counts[state]} ${state}`), " "]);
}

/** Isolated, so that the direction of a journal's text cannot reorder what stands around it. */
function text(value: string): Markup {
  return html`<bdi>${value}</bdi>`;
}

function name(id: string): Markup {
  return text(nameOf(id));
}

function names(ids: readonly string[]): Content {
  return ids.map((id, at) => [at > 0 && ", ", name(id)]);
}

function environment(value: string | undefined): Content {
  return value && html`<small>in ${text(value)}</small>`;
}
