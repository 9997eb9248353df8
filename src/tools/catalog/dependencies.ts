import { z } from "zod";
import { tally } from "../../base/collections.ts";
import { CATEGORIES } from "../../model/run.ts";
import { PROOF_STATES } from "../../model/states.ts";
import { DEFAULT_SOURCE, declaringSources } from "../../model/topology.ts";
import { brokenIn, inPlace, limitsInWords } from "../../present/breaks.ts";
import { clauses, someOf } from "../../present/lists.ts";
import { countsInWords, NO_TOPOLOGY } from "../../present/wording.ts";
import type { Dependency } from "../../questions/dependencies.ts";
import { allDependencies, dependenciesFrom, LINKS } from "../../questions/dependencies.ts";
import { belongingTo } from "../../state/ownership.ts";
import type { Proof } from "../../state/proofs.ts";
import { proofsByPair, suffered } from "../../state/proofs.ts";
import { dependenciesOf } from "../../view/dependency-graph.ts";
import { type Graph, runNodeId } from "../../view/graph.ts";
import { findService, oneOf } from "../../view/lookup.ts";
import { placeOf } from "../../view/place.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { nothingBelongs, pastTheEnd } from "../empty-answers.ts";
import {
  brokenInField,
  commaList,
  faultSize,
  itemsOf,
  nextOffset,
  ownership,
  paging,
  place,
  scope,
  service,
  storePath,
} from "../params.ts";
import { olderReaderNotice, scopedRunsFor } from "../scope.ts";
import { defineTool } from "../tool.ts";

const proof = z.object({
  category: z.enum(CATEGORIES),
  state: z.enum(PROOF_STATES),
  checked: z.enum(["during", "after"]).describe("after: no check ran while the fault lasted"),
  run: z.string(),
  ...place,
  held_at: faultSize.optional().describe("The fault that it survived"),
  broke_at: faultSize.optional().describe("The fault under which its checks missed"),
  broken_in: brokenInField,
});

const dependency = z.object({
  from: z.string().describe("The service watched"),
  to: z.string().describe("The service hit"),
  link: z.enum(LINKS).describe("undeclared: the topology has no such path, so a break there is a hidden dependency"),
  via: z.string().optional().describe("Why a discovered dependency is believed"),
  sources: z
    .array(z.string())
    .optional()
    .describe("The topology's sources that declare it, unless that is only the default one"),
  state: z.enum(PROOF_STATES).describe("The worst of its proofs"),
  proofs: z.array(proof),
});

export const dependencies = defineTool({
  name: "tumult_chaosgraph_dependencies",
  description: "Which failures of its dependencies does a service survive? Which are unproven, or hidden?",
  access: "read",
  command: { name: "dependencies", summary: "Show which failures of its dependencies each service survives" },
  input: z.object({
    service,
    state: commaList(PROOF_STATES.join()),
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    count: z.int().describe("All matches, listed or not"),
    counts: z.record(z.enum(PROOF_STATES), z.int()).describe("Dependencies by state, whichever state was asked for"),
    dependencies: z.array(dependency),
    next_offset: nextOffset,
  }),

  async run({ state, limit, offset, ...args }, call) {
    const wanted = itemsOf(state).map((name) => oneOf("state", name, PROOF_STATES));
    const scoped = await scopedRunsFor(call, args);
    const service = findService(scoped.graph, args.service);
    const belongs = belongingTo(scoped.graph, args);
    const own = service === undefined ? allDependencies(scoped) : dependenciesFrom(scoped, service);
    const all = belongs ? own.filter(({ from }) => belongs(from)) : own;
    const matches = wanted.length > 0 ? all.filter((one) => wanted.includes(one.state)) : all;
    const counts = tally(
      PROOF_STATES,
      all.map((one) => one.state),
    );

    if (dependenciesOf(scoped.graph).needs.size === 0) call.notices.push(NO_TOPOLOGY);
    else if (own.length === 0 && service)
      call.notices.push(
        `${service} has no declared dependency, and no run watched it while hitting another. blast-radius gives those that depend on it.`,
      );
    else if (all.length === 0 && belongs) call.notices.push(nothingBelongs(args, "dependency"));
    else if (matches.length === 0 && wanted.length > 0) call.notices.push(`No dependency is ${wanted.join(" or ")}.`);
    if (proofsByPair(scoped).size === 0 && scoped.counted.length > 0) call.notices.push(NO_PROOFS);
    call.notices.push(...olderReaderNotice(scoped.graph), ...pastTheEnd(offset, matches.length));

    return fitToBudget(limit, 20, (size) => ({
      count: matches.length,
      counts,
      dependencies: matches
        .slice(offset, offset + size)
        .map((one) => ({ ...one, ...originOf(scoped.graph, one), proofs: one.proofs.map(proofResult) })),
      ...continuation(offset + size, matches.length),
    }));
  },

  render: (result) => [
    `dependencies: ${countsInWords(result.counts)}`,
    ...result.dependencies.flatMap(linesOf),
    ...moreLine(result),
  ],
});

const NO_PROOFS =
  "No check in scope watches one service while another is hit. " +
  'If a check is a script, say what it watches: watches = ["name"] under its [[experiment]] in the topology.';

function originOf(graph: Graph, { from, to }: Dependency): { via?: string; sources?: string[] } {
  const { attrs = {} } =
    graph.edgesAt(from).find(({ src, rel, dst }) => rel === "depends_on" && src === from && dst === to) ?? {};
  const sources = declaringSources(attrs);
  return {
    via: typeof attrs.via === "string" && attrs.via !== "declared" ? attrs.via : undefined,
    sources: sources.join() === DEFAULT_SOURCE ? undefined : sources,
  };
}

function proofResult({ category, state, checked, run, heldAt, brokeAt, breaks }: Proof): z.output<typeof proof> {
  const where = placeOf(run.series.outline);
  return {
    category,
    state,
    checked,
    run: runNodeId(run),
    ...where,
    held_at: heldAt,
    broke_at: brokeAt,
    broken_in: brokenIn(breaks),
  };
}

function linesOf({ from, to, link, via, state, proofs }: z.output<typeof dependency>): string[] {
  const remark =
    link === "direct"
      ? via
        ? ` (${via})`
        : ""
      : link === "undeclared" && suffered(state)
        ? " (hidden dependency)"
        : ` (${link})`;
  return [`${from} -> ${to}${remark}${proofs.length === 0 ? " unproven" : ""}`, ...proofs.map(proofLine)];
}

function proofLine(one: z.output<typeof proof>): string {
  const where = one.broken_in ? ` in ${someOf(one.broken_in, Infinity)}` : inPlace(one);
  return `  ${clauses(
    `${one.category}: ${one.state}${where}`,
    limitsInWords(one, one.state === "recovered" ? "missed" : "broke"),
    one.checked === "after" && !suffered(one.state) && "checked only afterwards",
  )} (${one.run})`;
}
