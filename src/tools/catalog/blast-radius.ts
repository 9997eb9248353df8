import { z } from "zod";
import { indexBy, tally } from "../../base/collections.ts";
import { plural } from "../../base/text.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import { countsInWords, NO_TOPOLOGY } from "../../present/wording.ts";
import { servicesAffected } from "../../questions/blast-radius.ts";
import { dependenciesOf } from "../../view/dependency-graph.ts";
import { findNode } from "../../view/lookup.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { depth, nextOffset, paging, scope, storePath } from "../params.ts";
import { pastTheEnd, scopedRunsFor } from "../scope.ts";
import { defineTool } from "../tool.ts";

const WHY_NONE: Readonly<Record<string, string>> = {
  experiment: "No run of it in scope names a service. Say which with chaosgraph ingest --service.",
  fault: "No run in scope applied this fault to a named service.",
};

export const blastRadius = defineTool({
  name: "tumult_chaosgraph_blast_radius",
  description: "The services a failure hits and all that depend on them, with how tested each is.",
  access: "read",
  command: {
    name: "blast-radius",
    summary: "Show what a failure hits, and how well that is tested",
    positionals: ["node_id"],
    flags: { node_id: "node" },
  },
  input: z.object({
    node_id: z.string().describe("A service, fault, experiment or run"),
    depth: depth.optional(),
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    node_id: z.string(),
    count: z.int().describe("All services in the radius, listed or not"),
    counts: z.record(z.enum(SERVICE_STATES), z.int()),
    services: z.array(
      z.object({
        id: z.string(),
        distance: z.int().describe("0 for those hit, 1 for those that depend on them, and so on"),
        state: z.enum(SERVICE_STATES),
      }),
    ),
    next_offset: nextOffset,
  }),

  async run({ node_id, depth, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const node = findNode(scoped.graph, node_id, ["service", "fault", "experiment", "journal", "deviation"]);
    const services = servicesAffected(scoped, node, depth);
    const counts = tally(
      SERVICE_STATES,
      services.map(({ state }) => state),
    );
    if (services.length === 0)
      call.notices.push(WHY_NONE[node.kind] ?? "This run applied no fault to a named service.");
    else if (dependenciesOf(scoped.graph).needs.size === 0) call.notices.push(NO_TOPOLOGY);
    call.notices.push(...pastTheEnd(offset, services.length));
    return fitToBudget(limit, 50, (size) => ({
      node_id: node.id,
      count: services.length,
      counts,
      services: services.slice(offset, offset + size),
      ...continuation(offset + size, services.length),
    }));
  },

  render: (result) => [
    `${result.node_id} reaches ${plural(result.count, "service")}: ${countsInWords(result.counts)}`,
    ...[...indexBy(result.services, ({ distance }) => [distance])].flatMap(([distance, services]) => [
      distance === 0 ? "hit:" : `at distance ${distance}:`,
      ...services.map(({ id, state }) => `  ${id} ${state}`),
    ]),
    ...moreLine(result),
  ],
});
