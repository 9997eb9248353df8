import { z } from "zod";
import { tally } from "../../base/collections.ts";
import { UsageError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { NS_PER_DAY } from "../../base/time.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import { findingInWords } from "../../present/findings.ts";
import { clauses, someOf } from "../../present/lists.ts";
import { breakFields, reasonForState, stateInWords } from "../../present/service-state.ts";
import { countsInWords } from "../../present/wording.ts";
import type { JudgedFinding } from "../../questions/check.ts";
import {
  brokenDependencies,
  failedRollbacks,
  fails,
  findingsFor,
  gateFor,
  withBrokenNamesakes,
} from "../../questions/check.ts";
import { servicesByDependents } from "../../questions/coverage.ts";
import { policyWarnings } from "../../questions/policy-warnings.ts";
import { FINDING_KINDS } from "../../state/findings.ts";
import { belongingTo, narrowed } from "../../state/ownership.ts";
import type { ScopedRuns } from "../../state/scope.ts";
import { stateOfService, urgencyOf } from "../../state/service-state.ts";
import { runNodeId } from "../../view/graph.ts";
import { findServices } from "../../view/lookup.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { nothingBelongs, whyNoServices } from "../empty-answers.ts";
import { brokeAsField, brokenInField, nextOffset, ownership, paging, scope, storePath } from "../params.ts";
import { endOf, isBareDate, olderReaderNotice, scopedRunsFor } from "../scope.ts";
import { defineTool } from "../tool.ts";
import type { ToolCall } from "../workspace.ts";
import { policyFrom } from "./policy.ts";

const finding = z.object({
  service: z.string().nullable().describe("Null for a break that names no service, or when there is nothing to check"),
  kind: z.enum([...FINDING_KINDS, "no_services"]),
  problem: z.string(),
  next: z.string().describe("What to do about it"),
  run: z.string().optional(),
  fails: z.boolean().describe("False if it is waived, or was there before no_worse_than"),
  waived_until: z.string().optional(),
  waiver_reason: z.string().optional(),
});

type FindingResult = z.output<typeof finding>;

export const check = defineTool({
  name: "tumult_chaosgraph_check",
  description: "May this release go out? Is anything open against a service? Applies the team's policy.",
  access: "read",
  command: {
    name: "check",
    summary: "A release gate: exit with 0 only if every service in scope meets the policy",
    omit: ["policy_toml"],
  },
  input: z.object({
    service: z.array(z.string()).min(1).optional().describe("By default, all"),
    no_worse_than: z.string().optional().describe("Fail only on what is new since this date"),
    policy_toml: z
      .string()
      .optional()
      .meta({ unlisted: true, description: "A policy to apply in place of the stored one" }),
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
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
      .object({ failing: z.int(), waived: z.int(), known: z.int() })
      .describe("All findings, listed or not"),
    findings: z.array(finding).describe("Those that fail the gate first"),
    next_offset: nextOffset.describe("The offset of the next page of both lists, when either has one"),
  }),

  async run({ service, no_worse_than, policy_toml, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const { graph } = scoped;
    const policy = policy_toml === undefined ? graph.policy : await policyFrom("the policy", policy_toml);
    const gate = gateFor(
      scoped,
      policy,
      no_worse_than === undefined ? undefined : baselineOf(no_worse_than, scoped, call),
    );
    const belongs = belongingTo(graph, args);
    const named = service?.flatMap((typed) => findServices(graph, typed));
    const ids = withBrokenNamesakes(scoped, narrowed(named ?? servicesByDependents(scoped), belongs));
    const findings = findingsFor(gate, ids, !named && !belongs);
    const nothing =
      ids.length === 0 ? [noServices(belongs ? nothingBelongs(args, "service") : whyNoServices(scoped))] : [];

    const states = ids.map((id) => ({ id, shown: stateOfService(scoped, id) }));
    const notPassed = states
      .filter(
        ({ id, shown }) => shown.state !== "passed" && (policy.rules.length === 0 || gate.findingsOf(id).length > 0),
      )
      .sort((a, b) => urgencyOf(a.shown.state) - urgencyOf(b.shown.state));
    const [failing, waived] = [findings.filter(fails).length, findings.filter((one) => one.waived).length];
    if (policy.rules.length > 0 && ids.length > 0 && !ids.some((id) => gate.rulesFor(id).length > 0)) {
      call.notices.push(
        gate.hasRules
          ? "No rule applies to these services here, so only their open breaks were checked."
          : "No rule of the policy selects any service here, so each must have passed.",
      );
    }
    const left = failedRollbacks(scoped, named || belongs ? ids : undefined).map(runNodeId);
    if (left.length > 0)
      call.notices.push(`A rollback failed, so its fault may still be in place: ${someOf(left, 3)}.`);
    const brokenNeeds = named || belongs ? brokenDependencies(scoped, ids) : [];
    if (brokenNeeds.length > 0)
      call.notices.push(
        `A dependency is broke, and is not part of this check: ${someOf(
          brokenNeeds.map((id) => shorten(id, 80)),
          3,
        )}.`,
      );
    if (policy_toml !== undefined)
      call.notices.push(
        ...policyWarnings(scoped, policy)
          .slice(0, 3)
          .map((warning) => `In the policy, ${warning}`),
      );
    call.notices.push(...olderReaderNotice(graph));

    const counts = tally(
      SERVICE_STATES,
      states.map(({ shown }) => shown.state),
    );
    const byFindings = policy.rules.length + policy.waivers.length > 0 || no_worse_than !== undefined;
    return fitToBudget(limit, 12, (size) => ({
      passed: failing + nothing.length === 0,
      counts,
      services: notPassed.slice(offset, offset + size).map(({ id, shown }) => {
        const { reason = reasonForState(scoped, shown), ...broken } = breakFields(scoped, shown);
        return { id, state: shown.state, reason, ...broken, run: shown.run && runNodeId(shown.run) };
      }),
      finding_counts: { failing: failing + nothing.length, waived, known: findings.length - failing - waived },
      findings: [...nothing, ...findings.slice(offset, offset + size).map(findingResult)],
      ...continuation(offset + size, Math.max(findings.length, notPassed.length)),
      forText: {
        byFindings,
        unnamed: () => [
          ...nothing,
          ...(named || belongs || offset > 0 ? [] : gate.findingsOf()).slice(0, size).map(findingResult),
        ],
        hasMore: offset + size < (byFindings ? findings : notPassed).length,
      },
    }));
  },

  render(result, { no_worse_than }) {
    const { byFindings, unnamed, hasMore } = result.forText ?? {};
    const verdict = `check ${result.passed ? "passed" : "failed"}`;
    const more = hasMore ? moreLine(result) : [];
    if (!byFindings) {
      return [
        `${verdict}: ${countsInWords(result.counts)}`,
        ...(unnamed?.() ?? []).flatMap(linesOf),
        ...result.services.map(
          ({ id, state, broke_as, reason, run }) =>
            `  ${id} ${stateInWords(state, broke_as)}: ${reason}${run ? ` (${run})` : ""}`,
        ),
        ...more,
      ];
    }
    const { failing, waived, known } = result.finding_counts;
    const findings = countsInWords({ failing, waived, [`known before ${no_worse_than}`]: known });
    return [
      `${verdict}; findings: ${findings}; services: ${countsInWords(result.counts)}`,
      ...result.findings.flatMap(linesOf),
      ...more,
    ];
  },

  failed: ({ passed }) => !passed,
});

/** The last moment whose findings are known. A day's own runs are new, or today's date would let everything through. */
function baselineOf(date: string, { scope: { asOf } }: ScopedRuns, call: ToolCall): bigint {
  const baseline = endOf(date, "no_worse_than") - (isBareDate(date) ? NS_PER_DAY : 0n);
  const now = asOf ?? BigInt(Date.now()) * 1_000_000n;
  if (baseline >= now) {
    const present = asOf !== undefined ? "not before as_of" : isBareDate(date) ? "later than today" : "not in the past";
    throw new UsageError(`no_worse_than "${date}" is ${present}, so nothing could be new. Give an earlier date.`);
  }
  if (asOf === undefined && now - baseline <= NS_PER_DAY)
    call.notices.push(
      "The baseline is under a day old. Keep it fixed: one that moves lets each break through in turn.",
    );
  return baseline;
}

function noServices(why: string): FindingResult {
  return { service: null, kind: "no_services", problem: "There is no service to check.", next: why, fails: true };
}

function findingResult(one: JudgedFinding): FindingResult {
  const { problem, next } = findingInWords(one);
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
    fails: fails(one),
    ...(waiver && waived && { waived_until: waiver.until, waiver_reason: shorten(waiver.reason, 200) }),
  };
}

function linesOf({ service, problem, next, run, fails, waived_until, waiver_reason }: FindingResult): string[] {
  const excuse = waived_until ? `waived until ${waived_until}: ${waiver_reason}` : "known, so it does not fail";
  return [
    `  ${service ? `${service}: ` : ""}${problem}${run ? ` (${run})` : ""}`,
    `    ${fails ? `next: ${next}` : excuse}`,
  ];
}
