import { quote } from "shell-quote";
import { z } from "zod";
import { slice } from "../../base/collections.ts";
import { nameOf } from "../../model/graph.ts";
import { CATEGORIES } from "../../model/run.ts";
import type { Risk } from "../../model/topology.ts";
import { failureInWords, inPlace, sizeInWords, whenAndWhere } from "../../present/breaks.ts";
import { findingInWords } from "../../present/findings.ts";
import { clauses, someOf } from "../../present/lists.ts";
import { whyUnproven } from "../../present/proofs.ts";
import { heldInWords, type Naming } from "../../present/service-state.ts";
import { dayOf, inEnvironment } from "../../present/wording.ts";
import { type Recommendation, recommendations } from "../../questions/recommend.ts";
import type { Familiarity } from "../../state/actions/known-actions.ts";
import { isDraftCategory } from "../../state/actions/stock-faults.ts";
import { toolsUsed } from "../../state/actions/tools-in-use.ts";
import { cellOf } from "../../state/control-state.ts";
import { openerOf, whyInconclusive } from "../../state/experiment-state.ts";
import { FINDING_KINDS } from "../../state/gate/findings.ts";
import { fails } from "../../state/gate/gate.ts";
import { belongingTo } from "../../state/ownership.ts";
import type { ScopedRuns } from "../../state/scope.ts";
import { runsOfPair } from "../../state/trials.ts";
import { runNodeId } from "../../view/graph.ts";
import { findArticles } from "../../view/lookup.ts";
import { placeOf } from "../../view/place.ts";
import { articlesOf } from "../../view/policy-rows.ts";
import { type RunRef, timeOfRun } from "../../view/series.ts";
import { servicesFailed } from "../../view/watch-rows.ts";
import { pluginsOf } from "../annotated.ts";
import { moreLine } from "../budget.ts";
import { paged } from "../paging.ts";
import {
  build,
  faultSize,
  framework,
  nextOffset,
  ownership,
  paging,
  place,
  policyToml,
  scope,
  service,
  storePath,
} from "../params.ts";
import { buildsAsked, scopedRunsFor, serviceAsked } from "../scope.ts";
import { defineTool } from "../tool.ts";
import { draftArguments } from "./draft.ts";
import { policyFrom } from "./policy.ts";

export const USUAL_RECOMMENDATIONS = 3;

export const recommendation = z.object({
  service_id: z.string().describe("The service to hit. Empty for a rerun that names none"),
  plugin: z.string().describe("For a step that calls no plugin, the tool that ran it"),
  action: z.string(),
  category: z.enum(CATEGORIES),
  watching: z.string().optional().describe("The service whose dependency on this one the run would test"),
  experiment: z.string().optional().describe("The experiment to run again, when there is one"),
  ...place,
  size: faultSize.optional().describe("The size to rerun it at. A smaller pass clears no break"),
  finding: z
    .object({ kind: z.enum(FINDING_KINDS), service: z.string().nullable(), problem: z.string(), fails: z.boolean() })
    .optional()
    .describe("The finding of check that a pass would clear"),
  draft: draftArguments.optional().describe("The arguments for draft, where the team's tool has such a fault"),
  article_id: z.string().nullable(),
  strength: z.string().nullable(),
  score: z.number(),
  reasons: z.array(z.string()),
});

export const recommend = defineTool({
  name: "tumult_recommend_injection",
  description: "What should run next? First, what would turn check green.",
  access: "read",
  command: { name: "topology recommend", summary: "Say what to run next, and why", omit: ["policy_toml"] },
  input: z.object({
    framework,
    service,
    build,
    policy_toml: policyToml,
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({ recommendations: z.array(recommendation), next_offset: nextOffset }),

  async run({ build, policy_toml, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const articles = args.framework === undefined ? undefined : findArticles(scoped.graph, args.framework);
    const service = serviceAsked(call, scoped.graph, args.service);
    const belongs = belongingTo(scoped.graph, args);
    const ranked = recommendations(scoped, pluginsOf(call), {
      policy: policy_toml === undefined ? undefined : await policyFrom("the policy", policy_toml),
      builds: buildsAsked(scoped.graph, build, belongs),
      now: call.now,
      articles,
      service,
      belongs,
    });
    const all = slice(ranked, 0, offset + (limit ?? USUAL_RECOMMENDATIONS) + 1);
    if (all.length === 0)
      call.notices.push(
        scoped.services.length === 0 && !service
          ? { code: "no_services", scoped }
          : { code: "nothing_due", hasFramework: articles !== undefined },
      );
    return paged(call, { limit, offset, total: all.length, usual: USUAL_RECOMMENDATIONS }, (page) => ({
      recommendations: page(all, (one) => recommendationResult(scoped, one, call.options.audience?.mention)),
    }));
  },

  render: (result, { offset }) =>
    result.recommendations.length === 0
      ? ["nothing to recommend"]
      : [...recommendationLines(result.recommendations, offset), ...moreLine(result)],
});

/** Their own steps call no plugin, and go by their bare names. */
const TOOLS_WITH_STEPS = ["tumult", "chaostoolkit"];

export function recommendationLines(all: readonly z.output<typeof recommendation>[], offset = 0): string[] {
  return all.flatMap(
    (
      { service_id, plugin, action, category, watching, experiment, size, draft, score, reasons, finding, ...where },
      at,
    ) => [
      `${offset + at + 1}. ${service_id || "no service"}: ${TOOLS_WITH_STEPS.includes(plugin) ? action : `${plugin}::${action}`} (${category})${watching ? `, watching ${watching}` : ""}${inPlace(where)}, score ${score}`,
      ...(experiment ? [`   rerun ${experiment}${size ? ` at ${sizeInWords(size)}` : ""}`] : []),
      ...(finding
        ? [
            `   clears ${finding.fails ? "the" : "a waived or accepted"} finding: ${[finding.service, finding.kind].join(" ").trim()}`,
          ]
        : []),
      ...reasons.map((reason) => `   - ${reason}`),
      ...(draft ? [`   ${experiment ? insteadOfRerun(finding !== undefined) : ""}${draftLine(draft)}`] : []),
    ],
  );
}

function insteadOfRerun(hasFinding: boolean): string {
  return hasFinding ? "as a new experiment, which may not clear it: " : "as a new experiment: ";
}

function draftLine({ service, category, watching, tool }: z.output<typeof draftArguments>): string {
  const flags = Object.entries({ category, watching, tool }).flatMap(([name, value]) =>
    value ? [`--${name}`, value] : [],
  );
  return quote(["draft", service, ...flags]);
}

function draftOf({
  service,
  category,
  watching,
  drafter,
  run,
}: Recommendation): z.output<typeof draftArguments> | undefined {
  if (!drafter || !isDraftCategory(category)) return undefined;
  const failedItself = run && servicesFailed(run.series.outline).includes(service);
  const watched = watching ?? (failedItself ? service : undefined);
  return { service: nameOf(service), category, watching: watched && nameOf(watched), tool: drafter };
}

export function recommendationResult(
  scoped: ScopedRuns,
  one: Recommendation,
  name: Naming = String,
): z.output<typeof recommendation> {
  const {
    service,
    plugin,
    action,
    category,
    watching,
    run,
    article,
    score,
    dependents,
    brokenNeed,
    familiarity,
    finding,
  } = one;
  const reasons = [
    ...needInWords(scoped, one, name),
    ...demandsInWords(one),
    one.risks.length > 0 &&
      `its manifests show ${someOf(
        one.risks.map((risk) => RISKS_IN_WORDS[risk]),
        Infinity,
      )}`,
    dependents > 0 && (dependents === 1 ? "1 service depends on it" : `${dependents} services depend on it`),
    brokenNeed && `it depends on ${name(brokenNeed)}, which is in an open break`,
    familiarity === "new" && toolsUsed(scoped).length === 0
      ? `no run${inEnvironment(scoped.scope.environment)} shows which tool you use; draft also writes for others`
      : familiarity && `${plugin} ${FAMILIARITY_IN_WORDS[familiarity]}`,
    evidenceInWords(scoped, one),
  ];
  return {
    service_id: service,
    plugin,
    action,
    category,
    watching,
    experiment: run?.series.outline.experiment,
    ...one.place,
    size: finding || one.need === "recovered" ? one.size : undefined,
    finding: finding && {
      kind: finding.kind,
      service: finding.service ?? null,
      problem: findingInWords(finding).problem,
      fails: fails(finding),
    },
    draft: draftOf(one),
    article_id: article?.id ?? null,
    strength: article?.strength ?? null,
    score,
    reasons: reasons.filter((reason): reason is string => Boolean(reason)),
  };
}

const RISKS_IN_WORDS: Readonly<Record<Risk, string>> = {
  single_replica: "a single replica",
  no_readiness_probe: "no readiness probe",
  no_disruption_budget: "no disruption budget",
  no_limits: "no resource limits",
};

const FAMILIARITY_IN_WORDS: Readonly<Record<Familiarity, string>> = {
  "used on it": "is already used on this service",
  used: "is already used on other services",
  installed: "is installed",
  new: "is new to you: nothing that you use has such a fault for it",
};

function needInWords(
  scoped: ScopedRuns,
  { need, service, category, watching, run, finding }: Recommendation,
  name: Naming,
): (string | false | undefined)[] {
  if (!run) {
    const where = inEnvironment((finding?.scoped ?? scoped).scope.environment);
    return [
      need !== "unproven" && `no ${need === "untested" ? "" : `${category} `}fault has been applied to it${where}`,
      watching && `${name(watching)} depends on it, and that dependency is unproven${where}`,
    ];
  }
  const { outline } = run.series;
  const when = `${whenAndWhere(run)} (${name(runNodeId(run))})`;
  if (need === "broke") {
    const runs = finding?.scoped ?? scoped;
    return [
      `${brokenSince(runs, run, name)}; a pass${heldInWords(runs, run) ? " at that size" : ""} will show that it is fixed`,
      clauses(failureInWords(outline), heldInWords(runs, run)),
    ];
  }
  if (need === "recovered") {
    const fell = outline.checks.some(({ outcome }) => outcome === "recovered");
    return [
      fell
        ? `${name(watching ?? service)} was down while the fault lasted and only recovered, ${when}`
        : `${name(watching ?? service)} was checked only after the fault ${when}; check it while the fault is in place`,
    ];
  }
  if (need === "repeat") {
    const isShallow =
      watching &&
      finding?.dependency &&
      !runsOfPair(scoped, { from: watching, to: service, category }).passes.some(
        ({ series }) => series.outline === run.series.outline,
      );
    if (isShallow)
      return [
        `first give ${nameOf(watching)} a \`check\` URL and ask that, or measure the run`,
        whyUnproven(scoped, watching, service, category, name),
      ];
    return [finding?.run ? findingInWords(finding, name).problem : `it last ran ${when}`];
  }
  if (need === "stale") return [`its pass ${when} is stale`];
  const cure =
    outline.status === "completed" && outline.injections.some(({ applied }) => applied) ? "; add a check first" : "";
  return [`the run ${when} is inconclusive: ${whyInconclusive(outline)}${cure}`];
}

/** Dated as `history` dates it, by the first of the failures that are still open. `run` is the last. */
function brokenSince(scoped: ScopedRuns, run: RunRef, name: Naming): string {
  const first = openerOf(scoped, run);
  const day = first.series.outline.undated ? "an unknown date" : dayOf(timeOfRun(first));
  const last = `${first.key === run.key ? "" : "last in "}${name(runNodeId(run))}`;
  return `broken since ${day}${inPlace(placeOf(run.series.outline))} (${last})`;
}

/** What else the gate needs of the run. */
function demandsInWords({ finding }: Recommendation): (string | false | undefined)[] {
  const { rule, build, scoped } = finding ?? {};
  return [
    scoped?.scope.withoutEnvironment &&
      "it has no environment, so a pass in one will not clear it: first give it one with rebuild --env",
    rule?.max_recovery_s !== undefined && `it must record a recovery time of ${rule.max_recovery_s} s or less`,
    build && `ingest it with --build ${nameOf(build.service)}=${build.version}`,
  ];
}

function evidenceInWords(scoped: ScopedRuns, { article, service, run }: Recommendation): string | undefined {
  if (!article) return undefined;
  const name = `${article.framework} ${article.control_id}`;
  if (!run || !articlesOf(run.series.outline, service).includes(article.id))
    return `${name} has no evidence for it; map the experiment to it`;
  const { status, stale } = cellOf(scoped, article, service);
  return `it is ${article.strength} evidence toward ${name}, which is ${stale ? "stale" : status} here`;
}
