import { z } from "zod";
import { UsageError } from "../../base/errors.ts";
import { shorten } from "../../base/text.ts";
import { KINDS } from "../../model/graph.ts";
import { remarkOn, whyNoGaps } from "../../present/wording.ts";
import { nodesOfKind } from "../../questions/query.ts";
import { withGaps } from "../../state/actions/untested-actions.ts";
import { belongingTo } from "../../state/ownership.ts";
import { isAboutGaps } from "../../view/graph.ts";
import { findKind } from "../../view/lookup.ts";
import { pluginsOf } from "../annotated.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { nothingBelongs } from "../empty-answers.ts";
import { listedNode, nextOffset, ownership, paging, storePath } from "../params.ts";
import { defineTool } from "../tool.ts";

export const query = defineTool({
  name: "tumult_chaosgraph_query",
  description: "List the nodes of one kind, to find ids. A journal is a run; runs come newest first.",
  access: "read",
  command: { name: "query", summary: "List the nodes of one kind", positionals: ["kind"], flags: { kind: "kind" } },
  input: z.object({
    kind: z.string().describe(KINDS.join(", ")),
    filter: z.string().optional().describe("Part of the label; a run's status or id"),
    ...ownership,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    kind: z.string(),
    count: z.int().describe("All matches, listed or not"),
    nodes: z.array(listedNode),
    next_offset: nextOffset,
  }),

  async run({ kind: typed, filter, limit, offset, ...args }, call) {
    const stored = await call.graph();
    const kind = findKind(stored, typed);
    const graph = isAboutGaps(kind) ? withGaps(stored, pluginsOf(call)) : stored;
    const belongs = belongingTo(graph, args);
    if (belongs && kind !== "service" && kind !== "experiment") {
      throw new UsageError(
        "Only services and experiments have an owner or a tier. Leave those out, or ask for such a kind.",
      );
    }
    const { count, page } = nodesOfKind(graph, kind, filter, belongs);
    if (count === 0) {
      const all = filter ? nodesOfKind(graph, kind, "", belongs).count : 0;
      if (all > 0)
        call.notices.push(
          `None of the ${all} has "${shorten(filter ?? "", 80)}" in its label${kind === "journal" ? ", or at the start of its id" : ""}.`,
        );
      else if (belongs) call.notices.push(nothingBelongs(args, kind));
      else if (isAboutGaps(kind)) call.notices.push(whyNoGaps(graph.ofKind("fault_domain").length));
      else if (graph.series.length > 0) call.notices.push(`The runs in the store give no ${kind}.`);
      else call.notices.push("The store has no runs. Add some with: chaosgraph ingest <journal files or folders>");
    } else if (offset >= count) {
      call.notices.push(`The offset is past the last of the ${count}.`);
    }
    const usual = kind === "journal" || kind === "deviation" ? 15 : 50;
    return fitToBudget(limit, usual, (size) => ({
      kind,
      count,
      nodes: page(offset, size),
      ...continuation(offset + size, count),
    }));
  },

  render: (result) => [
    `${result.kind}: ${result.count}`,
    ...result.nodes.map((node) => `  ${node.id}${remarkOn(node)}`),
    ...moreLine(result),
  ],
});
