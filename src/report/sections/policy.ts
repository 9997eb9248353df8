import { kindOf, nameOf } from "../../model/graph.ts";
import type { Waiver } from "../../model/policy.ts";
import { findingInWords, requirementInWords, ruleInWords } from "../../present/findings.ts";
import { FINDING_LOOKS } from "../../present/states.ts";
import { type JudgedFinding, partsOf } from "../../state/gate/gate.ts";
import { runNodeId } from "../../view/graph.ts";
import { isolated, lookBadge, nodeName, type ReportSection, runLine, tableOf, toneBadge } from "../elements.ts";
import type { Report } from "../gather.ts";
import { type Content, html } from "../markup.ts";

export function policySections(report: Report): ReportSection[] {
  return [{ title: "Policy", body: result(report) }, ...waivers(report), ...acceptances(report)];
}

function result({ graph, gate }: Report): Content {
  const { rules, findings } = gate;
  const verdict = toneBadge(gate.passed ? "good" : "bad", gate.passed ? "Gate passed" : "Gate failed");
  const required =
    graph.policy.rules.length === 0
      ? "No rule is set, so every service must have passed."
      : rules.length === 0
        ? "No rule of the policy applies to these services, so only their open breaks were checked."
        : "The policy requires that no break is open, and these rules:";
  const isEmpty = gate.services.length === 0;
  const rows = findings.map((finding) => [
    finding.service ? nodeName(finding.service) : html`<span class="muted">None named</span>`,
    [
      isolated(problemOf(finding)),
      finding.rule && html`<small>${isolated(requirementInWords(finding))}</small>`,
      finding.run && runLine(runNodeId(finding.run)),
    ],
    outcomeOf(finding),
  ]);
  return html`<p>${verdict} ${isEmpty ? "There is no service to check." : required}</p>
${rules.length > 0 && html`<ul>${rules.map((rule) => html`<li>${isolated(ruleInWords(rule))}</li>`)}</ul>`}
${tableOf("findings", ["Service", "Finding", "Result"], rows)}`;
}

/** As the gate words it, with names in place of ids. */
function problemOf(finding: JudgedFinding): string {
  const { problem } = findingInWords(finding, (id) => (kindOf(id) === "experiment" ? `“${nameOf(id)}”` : nameOf(id)));
  return problem.replace(/^[a-z]/, (first) => first.toUpperCase());
}

function outcomeOf({ waiver, waived, acceptance }: JudgedFinding): Content {
  if (acceptance) return [lookBadge(FINDING_LOOKS.accepted), html`<small>${isolated(acceptance.reason)}</small>`];
  if (waiver && waived) return lookBadge(FINDING_LOOKS.waived, `waived until ${waiver.until}`);
  return [
    lookBadge(FINDING_LOOKS.fails),
    waiver && html`<small>Its waiver expired on ${waiver.until}: ${isolated(waiver.reason)}</small>`,
  ];
}

function waivers({ decisions: { waivers }, gate: { findings } }: Report): ReportSection[] {
  if (waivers.length === 0) return [];
  const rows = waivers.map((waiver) => [
    subjectOf(waiver),
    isolated(waiver.reason),
    waiver.until,
    findings.filter((one) => partsOf(one).some((part) => part.waiver === waiver)).length,
  ]);
  const body = html`<p>Weaknesses that the team accepts until a date. A waiver lets a finding through the gate, and changes nothing else in this report.</p>
${tableOf("waivers", ["For", "Reason", "Until", "Findings waived"], rows)}`;
  return [{ title: "Open waivers", body }];
}

function acceptances({ gate: { accepted } }: Report): ReportSection[] {
  if (accepted.length === 0) return [];
  const rows = accepted.map(({ service, dependency, categories, reason }) =>
    [service, dependency, categories?.join(", ") ?? "All", reason].map(isolated),
  );
  const body = html`<p>Dependencies that a service is not meant to survive. They need no proof, and a break that lies within one is let through the gate.</p>
${tableOf("accepted", ["Service", "Dependency", "Faults", "Reason"], rows)}`;
  return [{ title: "Accepted dependencies", body }];
}

function subjectOf({ service, experiment, category, environment, rule }: Waiver): Content {
  const limits = [
    rule && `the rule “${rule}”`,
    experiment && `the experiment “${experiment}”`,
    category && `${category} faults`,
    environment && `in ${environment}`,
  ].filter(Boolean);
  return [isolated(service ?? "Any service"), limits.length > 0 && html`<small>${isolated(limits.join(", "))}</small>`];
}
