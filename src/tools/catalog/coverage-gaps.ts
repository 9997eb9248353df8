import { z } from "zod";
import { indexBy } from "../../base/collections.ts";
import { ChaosGraphError } from "../../base/errors.ts";
import { plural, shorten } from "../../base/text.ts";
import { CATEGORIES } from "../../model/run.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import { whyNoGaps } from "../../present/wording.ts";
import { coverageRow, servicesByDependents } from "../../questions/coverage.ts";
import { unevidenced } from "../../questions/lineage.ts";
import { catalogOf, gapsIn, outlinesOf, relevantPlugins } from "../../state/untested-actions.ts";
import { didYouMean, findArticles, findService, nearest } from "../../view/lookup.ts";
import { pluginsOf } from "../annotated.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { framework, nextOffset, paging, scope, service, storePath } from "../params.ts";
import { pastTheEnd, scopedRunsFor, whyNoServices } from "../scope.ts";
import { defineTool } from "../tool.ts";

const categories = z.array(z.enum(CATEGORIES));

const row = z.object({
  id: z.string(),
  dependents: z.int().describe("How many services depend on it, directly or not"),
  broke: categories,
  stale: categories,
  unchecked: categories.describe("Applied, but never in a conclusive run"),
  untested: categories,
  passed: categories,
});

export const coverageGaps = defineTool({
  name: "tumult_chaosgraph_coverage_gaps",
  description: "Untested fault categories per service, most depended-on first, and untested plugin actions.",
  access: "read",
  command: { name: "coverage-gaps", summary: "Show which faults have not been tested on which services" },
  input: z.object({
    service,
    framework,
    domain: z.string().optional().describe("Part of a plugin's name"),
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    service_count: z.int().describe("All services in scope, listed or not"),
    services: z.array(row),
    count: z.int().describe("All untested actions, listed or not"),
    gaps: z.array(z.object({ id: z.string(), plugin: z.string(), action: z.string(), domain: z.string() })),
    framework: z.string().optional(),
    unevidenced_articles: z
      .array(z.object({ id: z.string(), control_id: z.string(), strength: z.string() }))
      .optional(),
    next_offset: nextOffset.describe("The offset of the next page of both lists, when either has one"),
  }),

  async run({ domain, limit, offset, ...args }, call) {
    const articles = args.framework === undefined ? undefined : findArticles(args.framework);
    const scoped = await scopedRunsFor(call, args);
    const service = findService(scoped.graph, args.service);
    const services = service === undefined ? servicesByDependents(scoped) : [service];
    const installed = pluginsOf(call);
    const outlines = outlinesOf(scoped);
    const plugins = relevantPlugins(installed, outlines, domain);
    if (domain !== undefined && plugins.length === 0) {
      const names = [...catalogOf(installed).keys()].sort();
      const advice = didYouMean(nearest(domain, names)) || ` The plugins are: ${shorten(names.join(", "), 600)}.`;
      throw new ChaosGraphError(`No plugin has "${shorten(domain, 80)}" in its name.${advice}`);
    }
    const gaps = gapsIn(plugins, outlines, service);
    const total = Math.max(services.length, gaps.length);
    const compliance = articles && {
      framework: articles[0]?.framework,
      unevidenced_articles: unevidenced(scoped, articles, service).map(({ id, control_id, strength }) => ({
        id,
        control_id,
        strength,
      })),
    };

    if (services.length === 0) call.notices.push(whyNoServices(scoped));
    if (gaps.length === 0) call.notices.push(whyNoGaps(plugins.length));
    const [problem] = installed.problems;
    if (problem) {
      const skipped = plural(installed.problems.length, "plugin manifest");
      call.notices.push(`Skipped ${skipped}. ${shorten(problem, 300)}`);
    }
    call.notices.push(...pastTheEnd(offset, total));

    return fitToBudget(limit, 30, (size) => ({
      service_count: services.length,
      services: services.slice(offset, offset + size).map((id) => coverageRow(scoped, id)),
      count: gaps.length,
      gaps: gaps.slice(offset, offset + size),
      ...compliance,
      ...continuation(offset + size, total),
    }));
  },

  render(result) {
    const { services, gaps, unevidenced_articles } = result;
    const some = (listed: number, all: number): string => (listed < all ? `${listed} of ${all}` : `${all}`);
    const articles = unevidenced_articles?.map(({ id, strength }) => `  ${id} (${strength})`);
    return [
      `services, most depended on first: ${some(services.length, result.service_count)}`,
      ...services.map(lineOf),
      `untested actions: ${some(gaps.length, result.count)}`,
      ...[...indexBy(gaps, ({ plugin }) => [plugin])].map(
        ([plugin, own]) => `  ${plugin}: ${own.map(({ action }) => action).join(", ")}`,
      ),
      ...(articles ? [`${result.framework} controls with no evidence: ${articles.length}`, ...articles] : []),
      ...moreLine(result),
    ];
  },
});

function lineOf(one: z.output<typeof row>): string {
  const cells = SERVICE_STATES.filter((state) => one[state].length > 0).map(
    (state) => `${state}: ${one[state].join(", ")}`,
  );
  return `  ${one.id}${one.dependents > 0 ? ` (${plural(one.dependents, "dependent")})` : ""} ${cells.join("; ")}`;
}
