import { z } from "zod";
import { concatMap, indexBy, tally } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import { CATEGORIES } from "../../model/run.ts";
import { PROOF_STATES, type ProofState, SERVICE_STATES } from "../../model/states.ts";
import { stateInWords } from "../../present/service-state.ts";
import { countsInWords } from "../../present/wording.ts";
import { blastRadiusOf } from "../../questions/blast-radius.ts";
import { belongingTo, narrowed } from "../../state/ownership.ts";
import { dependenciesOf } from "../../view/dependency-graph.ts";
import { findNode } from "../../view/lookup.ts";
import { moreLine } from "../budget.ts";
import { paged } from "../paging.ts";
import { brokeAsField, depth, nextOffset, ownership, paging, scope, storePath } from "../params.ts";
import { scopedRunsFor } from "../scope.ts";
import { defineTool } from "../tool.ts";

const IMPACT_GROUPS = ["seen to fall", "may have fallen", "held long ago", "seen to hold", "unproven"] as const;
const GROUP_OF_IMPACT: Readonly<Record<ProofState, (typeof IMPACT_GROUPS)[number]>> = {
  broke: "seen to fall",
  recovered: "seen to fall",
  suspected: "may have fallen",
  stale: "held long ago",
  survived: "seen to hold",
  unproven: "unproven",
};

const affected = z.object({
  id: z.string(),
  state: z.enum(SERVICE_STATES),
  broke_as: brokeAsField,
  impact: z.enum(PROOF_STATES).optional().describe("For a dependent: what its checks did when the service was hit"),
  checked: z.literal("after").optional().describe("It recovered, but no check ran while the fault lasted"),
  categories: z.array(z.enum(CATEGORIES)).optional().describe("The categories of fault that showed that impact"),
});

export const blastRadius = defineTool({
  name: "tumult_chaosgraph_blast_radius",
  description: "Who depends on this service? Who was seen to fall or hold when it failed?",
  access: "read",
  command: {
    name: "blast-radius",
    summary: "Show what a failure hits, and who was seen to fall or hold",
    positionals: ["node_id"],
    flags: { node_id: "node" },
  },
  input: z.object({
    node_id: z.string().describe("A service, fault, experiment or run"),
    depth: depth.optional(),
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    node_id: z.string(),
    count: z.int().describe("All services in the radius, listed or not"),
    counts: z.record(z.enum(SERVICE_STATES), z.int()),
    services: z.array(
      affected.extend({ distance: z.int().describe("0 for those hit, 1 for those that depend on them, and so on") }),
    ),
    undeclared: z.array(affected).optional().describe("Those that suffered although no declared path leads from them"),
    next_offset: nextOffset.describe("The offset of the next page of both lists, when either has one"),
  }),

  async run({ node_id, depth, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const node = findNode(scoped.graph, node_id, ["service", "fault", "experiment", "journal", "deviation"]);
    const radius = blastRadiusOf(scoped, node, depth);
    const belongs = belongingTo(scoped.graph, args);
    const [services, undeclared] = [narrowed(radius.services, belongs), narrowed(radius.undeclared, belongs)];
    const counts = tally(
      SERVICE_STATES,
      services.map(({ state }) => state),
    );
    const total = Math.max(services.length, undeclared.length);
    if (radius.services.length === 0) call.notices.push({ code: "nothing_hit", kind: node.kind });
    else if (total === 0) call.notices.push({ code: "none_owned", what: "service of this radius", by: args });
    else if (dependenciesOf(scoped.graph).needs.size === 0) call.notices.push({ code: "no_topology" });
    return paged(call, { limit, offset, total, usual: 40 }, (page) => ({
      node_id: node.id,
      count: services.length,
      counts,
      services: page(services),
      ...(undeclared.length > offset && { undeclared: page(undeclared) }),
      forText: tally(
        IMPACT_GROUPS,
        concatMap([...services, ...undeclared], ({ impact, checked }) =>
          impact ? [checked ? "unproven" : GROUP_OF_IMPACT[impact]] : [],
        ),
      ),
    }));
  },

  render: (result) => [
    // A dependent's own state says nothing of this failure, so the first line counts impacts.
    `${result.node_id} reaches ${plural(result.count, "service")}; dependents: ${countsInWords(result.forText ?? {})}`,
    ...concatMap(
      indexBy(result.services, ({ distance }) => [distance]),
      ([distance, services]) => [distance === 0 ? "hit:" : `at distance ${distance}:`, ...services.map(lineOf)],
    ),
    ...(result.undeclared ? ["with no declared path:", ...result.undeclared.map(lineOf)] : []),
    ...moreLine(result),
  ],
});

const IMPACT_IN_WORDS: Readonly<Record<ProofState, string>> = {
  broke: "fell under",
  suspected: "may have fallen under",
  recovered: "fell and recovered under",
  stale: "long ago survived",
  survived: "survived",
  unproven: "unproven",
};

function lineOf({ id, state, broke_as, impact, checked, categories = [] }: z.output<typeof affected>): string {
  const seen = impact
    ? `; impact: ${checked ? "checked only after" : IMPACT_IN_WORDS[impact]} ${categories.join(", ")}`.trimEnd()
    : "";
  return `  ${id} ${stateInWords(state, broke_as)}${seen}`;
}
