import { z } from "zod";
import { derived } from "../../base/cache.ts";
import { concatMap, indexBy, slice, tally } from "../../base/collections.ts";
import { shorten } from "../../base/text.ts";
import { nameOf } from "../../model/graph.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import { RISKS } from "../../model/topology.ts";
import { acceptanceInWords, acceptedResult } from "../../present/findings.ts";
import { toMermaid } from "../../present/mermaid.ts";
import { noteInWords } from "../../present/notes.ts";
import { breakFields, stateInWords } from "../../present/service-state.ts";
import { countsInWords } from "../../present/wording.ts";
import {
  articlesToMap,
  dependenciesAmong,
  inTiers,
  type MappedService,
  mapService,
  servicesToMap,
} from "../../questions/map.ts";
import { type Recommendation, recommendations } from "../../questions/recommend.ts";
import { acceptancesOf } from "../../state/gate/waivers.ts";
import { belongingTo, narrowed } from "../../state/ownership.ts";
import type { ScopedRuns } from "../../state/scope.ts";
import { stateOfService } from "../../state/service-state.ts";
import { runNodeId } from "../../view/graph.ts";
import { findArticles } from "../../view/lookup.ts";
import { pluginsOf } from "../annotated.ts";
import { continuation, fitsBudget, fitToBudget, moreLine } from "../budget.ts";
import {
  acceptedField,
  brokeAsField,
  brokenInField,
  control,
  framework,
  nextOffset,
  noteFields,
  ownership,
  paging,
  scope,
  service,
  storePath,
} from "../params.ts";
import { noServicesNotice, scopedRunsFor, serviceAsked } from "../scope.ts";
import { defineTool } from "../tool.ts";
import { causeInWords, causeOf } from "./lineage.ts";
import { recommendation, recommendationLines, recommendationResult, USUAL_RECOMMENDATIONS } from "./recommend.ts";

const FORMATS = ["text", "mermaid", "json"] as const;
const USUAL_NOTES = 2;
const USUAL_SERVICES = 30;
/** About as many as fit when they are broken, and those come first. */
const LIKELY_SERVICES = 5;

const mapped = z.object({
  id: z.string(),
  label: z.string(),
  tier: z.string().nullable(),
  owner: z.string().nullable(),
  risks: z.array(z.enum(RISKS)).optional().describe("Weaknesses in its manifests: reasons to test, never verdicts"),
  run_state: z.enum(SERVICE_STATES).describe("What its runs show"),
  broke_as: brokeAsField,
  reason: z.string().optional().describe("Why it is broke"),
  broken_in: brokenInField,
  accepted: z.array(acceptedField).optional().describe("The dependencies that it is not meant to survive"),
  shown_by: z.string().optional().describe("The run that shows it, unless it passed"),
  state: z.enum(["broken", "untested", "evidenced", "unknown"]).describe("Its worst control"),
  evidenced: z.array(z.string()),
  stale: z.array(z.string()).optional().describe("Those of the evidenced controls whose evidence is old"),
  untested: z.array(z.string()),
  broken: z.array(
    z.object({
      article_id: z.string(),
      deviation_id: z.string().nullable(),
      fault_id: z.string().nullable(),
      guard_name: z.string().nullable(),
      run_id: z.string().nullable(),
    }),
  ),
  left_out: z.int().optional().describe("Broken controls cut from the list; a limit shows them"),
});

const output = z.object({
  format: z.enum(FORMATS),
  count: z.int().describe("All services in scope, listed or not"),
  counts: z.record(z.enum(SERVICE_STATES), z.int()),
  map: z.object({
    services: z.array(mapped),
    depends_on: z.array(z.array(z.string())).describe("Pairs of a service and one that it needs"),
    recommendations: z.array(recommendation),
  }),
  notes: z.array(noteFields).optional().describe("The newest on the service at the centre"),
  mermaid: z.string().optional().describe("The diagram, when that is the format"),
  next_offset: nextOffset,
});

type Result = z.output<typeof output>;

export const map = defineTool({
  name: "tumult_topology_map",
  description: "Services with their dependencies, owners and state, worst first.",
  access: "read",
  command: { name: "topology map", summary: "Draw the services, their dependencies and their state" },
  input: z.object({
    service,
    framework,
    control,
    format: z.enum(FORMATS).default("text"),
    recommend: z.boolean().default(true).describe("Add what to run next"),
    ...ownership,
    ...scope,
    limit: paging.limit.meta({ shared: false, description: "Recommendations (3); a high one shows every service" }),
    offset: paging.offset,
    store_path: storePath,
  }),
  output,

  async run({ format, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const asked = args.framework !== undefined || args.control !== undefined;
    const articles = asked ? findArticles(scoped.graph, args.framework, args.control) : articlesToMap(scoped);
    const centre = serviceAsked(call, scoped.graph, args.service);
    const belongs = belongingTo(scoped.graph, args);
    const ids = narrowed(servicesToMap(scoped, centre), belongs);
    const counts = tally(
      SERVICE_STATES,
      ids.map((id) => stateOfService(scoped, id).state),
    );
    const aim = { articles: asked ? articles : undefined, service: centre, belongs, now: call.now };
    const advice =
      args.recommend && offset === 0
        ? slice(recommendations(scoped, pluginsOf(call), aim), 0, limit ?? USUAL_RECOMMENDATIONS)
        : [];
    if (ids.length === 0) call.notices.push(noServicesNotice(scoped, args));
    else if (offset >= ids.length) call.notices.push({ code: "past_the_end", count: ids.length });
    // A line after the diagram would spoil it, so its notices go inside.
    const notices = format === "mermaid" ? call.takeNotices() : [];

    const own = (centre && offset === 0 ? scoped.graph.notesOn([centre]) : [])
      .slice(0, limit ?? USUAL_NOTES)
      .map((note) => (limit ? note : { ...note, text: shorten(note.text, 200) }));
    // Fitting the budget takes several tries, which share their entries.
    const entries = new Map<string, z.output<typeof mapped>>();
    const entryOf = (id: string): z.output<typeof mapped> => {
      const entry = entries.get(id) ?? serviceFor(scoped, mapService(scoped, id, articles));
      entries.set(id, entry);
      return entry;
    };
    const worded = derived((one: Recommendation) => recommendationResult(scoped, one));
    const answer = (size: number, mostRecommended: number, mostBroken: number): Result => {
      const page = ids.slice(offset, offset + size);
      const result: Result = {
        format,
        count: ids.length,
        counts,
        map: {
          services: inTiers(scoped.graph, page).map((id) => withFewerBroken(entryOf(id), mostBroken)),
          depends_on: dependenciesAmong(scoped.graph, page, ids.slice(0, offset)),
          recommendations: advice.slice(0, mostRecommended).map(worded),
        },
        ...(own.length > 0 && { notes: own }),
        ...continuation(offset + size, ids.length),
      };
      const notes = [...partInWords(result, centre !== undefined), ...notices];
      return format === "mermaid" ? { ...result, mermaid: diagramOf(result, asked, notes) } : result;
    };
    const fitting = (mostRecommended: number, first?: number): Result =>
      fitToBudget(undefined, USUAL_SERVICES, (size) => answer(size, mostRecommended, size > 1 ? Infinity : 2), first);
    const roomy = ids.length - offset <= USUAL_SERVICES ? fitting(USUAL_RECOMMENDATIONS) : undefined;
    // Where room is short it goes to services, since recommendations have a tool of their own.
    const usual = roomy && roomy.next_offset === undefined && fitsBudget(roomy) ? roomy : fitting(1, LIKELY_SERVICES);
    // Tumult's limit counts recommendations, and a client that asks for one must not lose the map.
    return limit === undefined ? usual : answer(Math.max(limit, usual.map.services.length), limit, Infinity);
  },

  render(result, args) {
    if (result.mermaid !== undefined) return result.mermaid.split("\n");
    if (result.format === "json") return [JSON.stringify(result)];
    const { services, depends_on, recommendations } = result.map;
    const needs = indexBy(depends_on, (pair) => pair.slice(0, 1));
    const needsOf = (id: string): string[] =>
      listLine(
        "depends on",
        needs.get(id)?.flatMap((pair) => pair.slice(1)),
      );
    const lacking = services.find(listsNoControl)?.untested.map(nameOf) ?? [];
    const earlier = [...needs.keys()].filter((id) => !services.some((one) => one.id === id));
    return [
      `services: ${countsInWords(result.counts)}`,
      ...services.flatMap((one) => [
        headingOf(one),
        ...(one.reason ? [`  ${one.reason}`] : []),
        ...needsOf(one.id),
        ...(one.accepted ?? []).map((each) => `  ${acceptanceInWords(each)}`),
        ...listLine("risks", one.risks),
        ...controlLines(one),
      ]),
      ...(lacking.length > 0 ? [`services that list no control have no evidence for: ${lacking.join(", ")}`] : []),
      ...earlier.flatMap((id) => [id, ...needsOf(id)]),
      ...(recommendations.length > 0 ? ["run next:", ...recommendationLines(recommendations)] : []),
      ...(result.notes ?? []).map((note) => noteInWords(note)),
      ...partInWords(result, args.service !== undefined),
      ...moreLine(result),
    ];
  },
});

function serviceFor(
  scoped: ScopedRuns,
  { id, label, tier, owner, risks, shown, status, cells }: MappedService,
): z.output<typeof mapped> {
  const idsOf = (some: typeof cells): string[] => some.map(({ article }) => article.id);
  const accepted = acceptancesOf(scoped.graph, scoped.graph.policy.acceptances, id);
  const stale = idsOf(cells.filter((cell) => cell.stale));
  const broken = concatMap(cells, ({ article, status, run }) => {
    if (!run || status !== "broken") return [];
    const { deviation_id, fault_id, guard_name, run_id } = causeOf(run);
    return [{ article_id: article.id, deviation_id, fault_id, guard_name, run_id }];
  });
  return {
    id,
    label,
    tier,
    owner,
    risks: risks.length > 0 ? risks : undefined,
    accepted: accepted.length > 0 ? accepted.map(acceptedResult) : undefined,
    run_state: shown.state,
    ...breakFields(scoped, shown),
    shown_by: shown.run && shown.state !== "passed" ? runNodeId(shown.run) : undefined,
    state: status,
    evidenced: idsOf(cells.filter((cell) => cell.status === "evidenced")),
    stale: stale.length > 0 ? stale : undefined,
    untested: idsOf(cells.filter((cell) => cell.status === "untested")),
    broken,
  };
}

function withFewerBroken(entry: z.output<typeof mapped>, most: number): z.output<typeof mapped> {
  const { broken } = entry;
  return broken.length > most ? { ...entry, broken: broken.slice(0, most), left_out: broken.length - most } : entry;
}

function partInWords({ count, map: { services } }: Result, centred: boolean): string[] {
  if (services.length === count || services.length === 0) return [];
  const order = centred ? "nearest" : "worst";
  return [`${services.length} of ${count} services, the ${order} first. A limit of ${count} shows all.`];
}

function headingOf({ id, run_state, broke_as, shown_by, tier, owner }: z.output<typeof mapped>): string {
  const remarks = [tier && `tier ${tier}`, owner && `owner ${owner}`].filter(Boolean).join(", ");
  return `${id}${remarks ? ` (${remarks})` : ""} ${stateInWords(run_state, broke_as)}${shown_by ? `, shown by ${shown_by}` : ""}`;
}

function listsNoControl({ broken, evidenced, left_out }: z.output<typeof mapped>): boolean {
  return broken.length + evidenced.length === 0 && !left_out;
}

function controlLines(one: z.output<typeof mapped>): string[] {
  // Most services have no evidence at all, and one line at the end says so for them.
  if (listsNoControl(one)) return [];
  const { broken, evidenced, stale = [], untested, left_out } = one;
  return [
    ...broken.map((one) => `  broken: ${nameOf(one.article_id)} in run:${one.run_id}, ${causeInWords(one)}`),
    ...(left_out ? [`  broken: ${left_out} more`] : []),
    ...listLine(
      "evidenced",
      evidenced.map((id) => `${nameOf(id)}${stale.includes(id) ? " (stale)" : ""}`),
    ),
    ...listLine("no evidence", untested.map(nameOf)),
  ];
}

function listLine(label: string, items: readonly string[] = []): string[] {
  return items.length > 0 ? [`  ${label}: ${items.join(", ")}`] : [];
}

/** Coloured by what runs show, or by the controls when the question is about those. */
function diagramOf({ map }: Result, byControls: boolean, notes: readonly string[]): string {
  const boxes = map.services.map(({ id, label, state, run_state, broke_as }) => {
    const shown = byControls ? state : run_state;
    const next = map.recommendations.find(({ service_id }) => service_id === id);
    return {
      id,
      lines: [label, byControls ? state : stateInWords(run_state, broke_as), ...(next ? [`next, ${next.action}`] : [])],
      classes: next ? [shown, "recommended"] : [shown],
    };
  });
  const arrows = map.depends_on.map(([from = "", to = ""]) => [from, to] as const);
  return toMermaid({ boxes, arrows, notes }).join("\n");
}
