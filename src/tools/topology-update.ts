import { z } from "zod";
import { plural } from "../base/text.ts";
import { missingFrom } from "../ingest/topology/changes.ts";
import type { TopologyUpdate } from "../ingest/topology/sources.ts";
import { type Aliases, aliasesOf } from "../model/aliases.ts";
import { idOf, nameOf } from "../model/graph.ts";
import { firstAndCount, warningLines } from "../present/lists.ts";
import { type UnmatchedService, unmatchedServices } from "../questions/unmatched.ts";
import { serviceNodes } from "../store/tables/topology.ts";
import { fitToBudget } from "./budget.ts";
import type { ToolCall } from "./workspace.ts";

// What `topology import` and `topology forget` share.

export const sourceName = z.string().regex(/^\w[\w.-]{0,99}$/, "may have up to 100 letters, digits, dots, _ and -");

const part = z.object({
  services: z.array(z.string()),
  dependencies: z.array(z.object({ from: z.string(), to: z.string() })),
});

export const updateOutput = z.object({
  services: z.int(),
  dependencies: z.int(),
  service_ids: z.array(z.string()),
  sources: z.array(z.string()).describe("The sources whose union is the topology"),
  added: part,
  removed: part,
  unmatched: z
    .array(z.object({ service: z.string(), nearest: z.string().optional(), alias: z.string() }))
    .optional()
    .describe("Services of runs that match nothing declared, each with the alias that would"),
  dry_run: z.boolean().optional(),
  warnings: z.array(z.string()).optional(),
  left_out: z.int().optional().describe("Entries of the lists above that are not listed"),
});

export type UpdateResult = z.output<typeof updateOutput>;

/** The whole answer. `dryRun` says that the store was left as it was. */
export async function describeUpdate(update: TopologyUpdate, call: ToolCall, dryRun: boolean): Promise<UpdateResult> {
  const { before, after, sources } = update;
  const warnings = [...update.warnings];
  const service_ids = after.services.map(({ name }) => idOf("service", name));
  const view = call.writableView();
  let unmatched: UnmatchedService[] = [];
  if (service_ids.length > 0 && (await view.store.stamp()) !== undefined) {
    const outlines = [...(await call.graphOf(view)).log.series.values()].map(({ outline }) => outline);
    const aliases = aliasesOf(serviceNodes(after), JSON.stringify(after.experiments));
    unmatched = unmatchedServices(outlines, aliases, service_ids);
    warnings.unshift(...namesakeWarning(unmatched, aliases));
  }
  return {
    services: service_ids.length,
    dependencies: after.services.reduce((sum, { depends_on }) => sum + depends_on.length, 0),
    service_ids,
    sources: [...sources],
    added: missingFrom(before, after),
    removed: missingFrom(after, before),
    ...(unmatched.length > 0 && { unmatched }),
    ...(dryRun && { dry_run: true }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** Importing one namespace takes the runs of all others out of its services' history. */
function namesakeWarning(unmatched: readonly UnmatchedService[], aliases: Aliases): string[] {
  const apart = unmatched.filter(({ service }) => aliases.namesakesOf(service).length > 0);
  const [first] = apart;
  if (!first) return [];
  return [
    `Runs on ${plural(apart.length, "service")} do not count toward a declared service of the same name, since they ` +
      `are not from its namespace: ${first.service} stands apart from ${aliases.namesakesOf(first.service).join(" and ")}. ` +
      "Import their namespace too, or add the aliases to count them.",
  ];
}

/** An agent's answer must stay small. The text still counts everything, and so is made from the whole. */
export function boundedUpdate(whole: UpdateResult, call: ToolCall): UpdateResult & { forText: UpdateResult } {
  const result = fitToBudget(call.confined ? undefined : Number.POSITIVE_INFINITY, 200, (size) => {
    let leftOut = 0;
    const cut = <Item>(items: readonly Item[]): Item[] => {
      leftOut += Math.max(0, items.length - size);
      return items.slice(0, size);
    };
    const cutPart = ({ services, dependencies }: UpdateResult["added"]): UpdateResult["added"] => ({
      services: cut(services),
      dependencies: cut(dependencies),
    });
    return {
      ...whole,
      service_ids: cut(whole.service_ids),
      added: cutPart(whole.added),
      removed: cutPart(whole.removed),
      ...(whole.unmatched && { unmatched: cut(whole.unmatched) }),
      ...(whole.warnings && { warnings: cut(whole.warnings) }),
      ...(leftOut > 0 && { left_out: leftOut }),
    };
  });
  return { ...result, forText: whole };
}

const MOST_SERVICES = 20;
const MOST_LINES = 8;
const MOST_EXAMPLES = 3;

/** Long lists are cut to a count and some examples, unless `verbose`. */
export function renderUpdate(result: UpdateResult & { forText?: UpdateResult }, verbose = false): string[] {
  const all = verbose ? Number.POSITIVE_INFINITY : undefined;
  const {
    services,
    dependencies,
    service_ids,
    sources,
    added,
    removed,
    unmatched = [],
    warnings = [],
    dry_run,
  } = result.forText ?? result;
  // After a first import, what was added is what was just listed.
  const isAllNew = added.services.length === services;
  const changes = [
    ...partLines("added", added, isAllNew && !verbose ? 0 : (all ?? MOST_EXAMPLES)),
    ...partLines("removed", removed, all ?? MOST_EXAMPLES),
  ];
  const ids = verbose ? service_ids : [firstAndCount(service_ids, MOST_SERVICES).join(", ")];
  return [
    `services: ${services}, dependencies: ${dependencies}`,
    ...(services > 0 ? ids.map((line) => `  ${line}`) : []),
    `  sources: ${firstAndCount(sources, all ?? MOST_SERVICES).join(", ") || "none"}`,
    ...(changes.length > 0 ? changes : ["  no service or dependency added or removed"]),
    ...firstAndCount(warningLines(warnings, all), all ?? MOST_LINES).map((line) => `  ${line.trimStart()}`),
    ...(unmatched.length > 0 ? [`  in runs, but not declared: ${plural(unmatched.length, "service")}`] : []),
    ...firstAndCount(unmatched.map(unmatchedLine), all ?? MOST_LINES).map((line) => `    ${line}`),
    ...(dry_run ? ["This was a dry run, and changed nothing."] : []),
  ];
}

function partLines(verb: string, { services, dependencies }: UpdateResult["added"], examples: number): string[] {
  const links = dependencies.map(({ from, to }) => `${nameOf(from)} -> ${nameOf(to)}`);
  if (examples === Number.POSITIVE_INFINITY)
    return [...services.map(nameOf), ...links].map((one) => `  ${verb} ${one}`);
  const counted = (count: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : [examples > 0 ? `${count} (${firstAndCount(items, examples).join(", ")})` : count];
  const parts = [
    ...counted(plural(services.length, "service"), services.map(nameOf)),
    ...counted(`${links.length} ${links.length === 1 ? "dependency" : "dependencies"}`, links),
  ];
  return parts.length > 0 ? [`  ${verb} ${parts.join(" and ")}`] : [];
}

function unmatchedLine({ service, nearest, alias }: UnmatchedService): string {
  const aliases = `aliases = [${JSON.stringify(alias)}]`;
  return nearest
    ? `${service}: if it is "${nameOf(nearest)}", give that ${aliases}`
    : `${service}: declare it, or give a service ${aliases}`;
}
