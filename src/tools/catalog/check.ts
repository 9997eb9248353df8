import { z } from "zod";
import { ProblemError } from "../../base/problems.ts";
import { shorten } from "../../base/text.ts";
import { NS_PER_DAY } from "../../base/time.ts";
import { judgedFaults, type Outline } from "../../model/outline.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import {
  acceptanceInWords,
  acceptedResult,
  excuseInWords,
  findingInWords,
  requirementInWords,
} from "../../present/findings.ts";
import { clauses } from "../../present/lists.ts";
import { noticeInWords } from "../../present/notices.ts";
import { breakFields, type Naming, reasonForState } from "../../present/service-state.ts";
import { countsInWords } from "../../present/wording.ts";
import { checkGate } from "../../questions/check.ts";
import { policyWarnings } from "../../questions/policy-warnings.ts";
import { shownBuilds } from "../../state/builds.ts";
import { FINDING_KINDS } from "../../state/gate/findings.ts";
import { fails, type ListedFinding } from "../../state/gate/gate.ts";
import { belongingTo } from "../../state/ownership.ts";
import type { ScopedRuns } from "../../state/scope.ts";
import { stateOfService } from "../../state/service-state.ts";
import { runNodeId } from "../../view/graph.ts";
import { findServices } from "../../view/lookup.ts";
import { servicesFailed } from "../../view/watch-rows.ts";
import { moreLine } from "../budget.ts";
import { paged } from "../paging.ts";
import {
  acceptedField,
  brokeAsField,
  brokenInField,
  build,
  buildsField,
  nextOffset,
  ownership,
  paging,
  policyToml,
  scope,
  storePath,
} from "../params.ts";
import { buildsAsked, endOf, isBareDate, noServicesNotice, olderReaderNotice, scopedRunsFor } from "../scope.ts";
import { defineTool } from "../tool.ts";
import type { ToolCall } from "../workspace.ts";
import { policyFrom } from "./policy.ts";

const MOST_SERVICES = 5;

const finding = z.object({
  service: z
    .string()
    .nullable()
    .describe("Null for a fault in a rule, a run that names no service, or nothing to check"),
  kind: z.enum([...FINDING_KINDS, "no_services"]),
  problem: z.string(),
  next: z.string().describe("What to do about it"),
  rule: z.string().optional().describe("With a limit: the rule that it falls short of"),
  run: z.string().optional(),
  hit: z.array(z.string()).optional().describe("For a break: the services that its faults hit"),
  fell: z.array(z.string()).optional().describe("For a break: the services whose checks failed"),
  fails: z.boolean().describe("False if it is waived or accepted, or was there before no_worse_than"),
  waived_until: z.string().optional(),
  waiver_reason: z.string().optional(),
  accepted_reason: z.string().optional().describe("For a break that an accepted dependency covers"),
  builds: buildsField,
});

type FindingResult = z.output<typeof finding>;

const output = z.object({
  passed: z.boolean(),
  counts: z.record(z.enum(SERVICE_STATES), z.int()).describe("All services in scope, by state"),
  services: z
    .array(
      z.object({
        id: z.string(),
        state: z.enum(SERVICE_STATES),
        broke_as: brokeAsField,
        reason: z.string(),
        broken_in: brokenInField,
        run: z.string().optional(),
      }),
    )
    .describe("Those that have not passed, worst first. Under rules, only those that have a finding"),
  finding_counts: z
    .object({ failing: z.int(), waived: z.int(), known: z.int(), accepted: z.int().optional() })
    .describe("All findings, listed or not"),
  findings: z.array(finding).describe("Those that fail the gate first"),
  accepted: z.array(acceptedField).optional().describe("The dependencies that these services are not meant to survive"),
  next_offset: nextOffset.describe("The offset of the next page of these lists, when any has one"),
});

export const check = defineTool({
  name: "tumult_chaosgraph_check",
  description: "May this release go out? Applies the team's policy.",
  access: "read",
  isGate: true,
  command: {
    name: "check",
    summary: "A release gate: exit with 0 only if every service in scope meets the policy",
    omit: ["policy_toml"],
  },
  input: z.object({
    service: z.array(z.string()).min(1).optional().describe("By default, all"),
    no_worse_than: z.string().optional().describe("Fail only on what is new since this date"),
    build,
    policy_toml: policyToml,
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output,

  async run({ service, no_worse_than, build, policy_toml, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const { graph } = scoped;
    const policy = policy_toml === undefined ? graph.policy : await policyFrom("the policy", policy_toml);
    const belongs = belongingTo(graph, args);
    const builds = buildsAsked(graph, build, belongs);
    const baseline = no_worse_than === undefined ? undefined : baselineOf(no_worse_than, scoped, call);
    const named = (service ?? build) && [
      ...builds.map((one) => one.service),
      ...(service ?? []).flatMap((typed) => findServices(graph, typed)),
    ];
    const gate = checkGate(scoped, policy, { named, belongs, baseline, builds, now: call.now });
    const { services, findings, accepted, notPassed } = gate;
    const nothing =
      services.length === 0 ? [noServices(noticeInWords(noServicesNotice(scoped, args), call.options.audience))] : [];

    if (policy.rules.length > 0 && services.length > 0 && gate.rules.length === 0)
      call.notices.push({ code: gate.hasRules ? "no_rule_applies" : "no_rule_selects" });
    if (gate.brokenOutside.length > 0) call.notices.push({ code: "broken_outside", ids: gate.brokenOutside });
    const warnings = policy_toml === undefined ? [] : policyWarnings(scoped, policy, call.now);
    for (const warning of warnings.slice(0, 3)) call.notices.push({ code: "in_policy", warning });
    call.notices.push(...olderReaderNotice(scoped));

    const isPlain =
      policy.rules.length + policy.waivers.length + policy.acceptances.length === 0 && no_worse_than === undefined;
    const total = Math.max(findings.length, notPassed.length, accepted.length);
    return paged(call, { limit, offset, total, usual: 12, first: 4 }, (page, size) => ({
      passed: gate.passed,
      counts: gate.states,
      services: page(notPassed, (id) => {
        const shown = stateOfService(scoped, id);
        const { reason = reasonForState(scoped, shown), ...broken } = breakFields(scoped, shown);
        return { id, state: shown.state, reason, ...broken, run: shown.run && runNodeId(shown.run) };
      }),
      finding_counts: { ...gate.counts, accepted: gate.counts.accepted || undefined },
      findings: [
        ...nothing,
        ...page(findings, (one) => ({
          ...findingResult(one, call.options.audience?.mention),
          rule: limit === undefined ? undefined : shorten(requirementInWords(one), 400),
        })),
      ],
      accepted: accepted.length > offset ? page(accepted).map(acceptedResult) : undefined,
      forText: { hasMore: offset + size < Math.max(findings.length, accepted.length), isPlain },
    }));
  },

  render: (result, { no_worse_than }) => [
    result.forText?.isPlain
      ? `check ${result.passed ? "passed" : "failed"}: ${countsInWords(result.counts)}`
      : gateSummary(result, no_worse_than),
    ...result.findings.flatMap(linesOf),
    ...(result.accepted ?? []).map((one) => `  ${acceptanceInWords(one)}`),
    ...((result.forText?.hasMore ?? true) ? moreLine(result) : []),
  ],

  failed: ({ passed }) => !passed,
});

/** A gate that passes although a service has not says why. */
export function gateSummary({ passed, counts, finding_counts }: z.output<typeof output>, baseline?: string): string {
  const { failing, waived, known, accepted = 0 } = finding_counts;
  const found = countsInWords({ failing, waived, accepted, [baseline ? `known before ${baseline}` : "known"]: known });
  const isAllWell = SERVICE_STATES.every((state) => state === "passed" || counts[state] === 0);
  const excuse = waived + known + accepted > 0 ? "every finding is let through" : "no rule asks for more";
  const verdict = passed ? `passed${isAllWell ? "" : `, since ${excuse}`}` : "failed";
  return `check ${verdict}; findings: ${failing + waived + known + accepted > 0 ? found : "none"}; services: ${countsInWords(counts)}`;
}

/** The last moment whose findings are known. A day's own runs are new, or today's date would let everything through. */
function baselineOf(date: string, { scope: { asOf } }: ScopedRuns, call: ToolCall): bigint {
  const baseline = endOf(date, "no_worse_than") - (isBareDate(date) ? NS_PER_DAY : 0n);
  const now = asOf ?? call.now;
  if (baseline >= now)
    throw new ProblemError({ code: "future_baseline", date, hasAsOf: asOf !== undefined, isDay: isBareDate(date) });
  if (asOf === undefined && now - baseline <= NS_PER_DAY) call.notices.push({ code: "young_baseline" });
  return baseline;
}

function noServices(why: string): FindingResult {
  return { service: null, kind: "no_services", problem: "There is no service to check.", next: why, fails: true };
}

function findingResult(one: ListedFinding, name?: Naming): FindingResult {
  const { problem, next } = findingInWords(one, name);
  const { waiver, waived } = one;
  return {
    service: one.service ?? null,
    kind: one.kind,
    problem: clauses(
      problem,
      waiver && !waived && `its waiver "${shorten(waiver.reason, 200)}" expired on ${waiver.until}`,
    ),
    next,
    run: one.run && runNodeId(one.run),
    ...(one.kind === "broke" && one.run && rolesIn(one.run.series.outline)),
    builds: one.run && shownBuilds(one.scoped.graph, one.run),
    fails: fails(one),
    accepted_reason: one.acceptance && shorten(one.acceptance.reason, 200),
    ...(waiver && waived && { waived_until: waiver.until, waiver_reason: shorten(waiver.reason, 200) }),
  };
}

function rolesIn(outline: Outline): Pick<FindingResult, "hit" | "fell"> {
  const hit = new Set(judgedFaults(outline).flatMap(({ hits }) => hits.map(({ service }) => service)));
  return { hit: [...hit].slice(0, MOST_SERVICES), fell: servicesFailed(outline).slice(0, MOST_SERVICES) };
}

function linesOf(finding: FindingResult): string[] {
  const { service, kind, problem, next, run } = finding;
  const state = SERVICE_STATES.find((one) => one === kind);
  return [
    `  ${service ? `${service}${state ? ` ${state}` : ""}: ` : ""}${problem}${run ? ` (${run})` : ""}`,
    `    ${finding.fails ? `next: ${next}` : excuseInWords(finding)}`,
  ];
}
