import { z } from "zod";
import { tally } from "../../base/collections.ts";
import { ChaosGraphError } from "../../base/errors.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import { countsInWords, dayOf, inEnvironment } from "../../present/wording.ts";
import { servicesByDependents } from "../../questions/coverage.ts";
import { whyInconclusive } from "../../state/experiment-state.ts";
import { type ShownState, stateOfService, urgencyOf } from "../../state/service-state.ts";
import { runNodeId } from "../../view/graph.ts";
import { findNode } from "../../view/lookup.ts";
import { timeOfRun } from "../../view/series.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { nextOffset, paging, scope, storePath } from "../params.ts";
import { scopedRunsFor, whyNoServices } from "../scope.ts";
import { defineTool } from "../tool.ts";

export const check = defineTool({
  name: "check",
  description:
    "A gate for a release pipeline. Exits with 0 only if every service in scope has passed recently " +
    "and nothing on it is broken; otherwise says why, and exits with 1.",
  access: "read",
  command: { name: "check", summary: "Exit with 0 only if every service in scope has passed" },
  input: z.object({
    service: z.array(z.string()).min(1).optional().describe("A service to check; by default, all"),
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    passed: z.boolean(),
    counts: z.record(z.enum(SERVICE_STATES), z.int()).describe("All services in scope, by state"),
    services: z
      .array(
        z.object({ id: z.string(), state: z.enum(SERVICE_STATES), reason: z.string(), run: z.string().optional() }),
      )
      .describe("Those that have not passed, worst first"),
    next_offset: nextOffset,
  }),

  async run({ service, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const named = service?.map((typed) => findNode(scoped.graph, typed, ["service"]).id);
    const ids = named ? [...new Set(named)] : servicesByDependents(scoped);
    if (ids.length === 0) throw new ChaosGraphError(`There is no service to check. ${whyNoServices(scoped)}`);
    const states = ids.map((id) => ({ id, ...stateOfService(scoped, id) }));
    const counts = tally(
      SERVICE_STATES,
      states.map(({ state }) => state),
    );
    const failures = states
      .filter(({ state }) => state !== "passed")
      .sort((a, b) => urgencyOf(a.state) - urgencyOf(b.state));
    return fitToBudget(limit, 50, (size) => ({
      passed: failures.length === 0,
      counts,
      services: failures.slice(offset, offset + size).map(({ id, state, run }) => ({
        id,
        state,
        reason: reasonFor({ state, run }, scoped.scope.environment),
        run: run && runNodeId(run),
      })),
      ...continuation(offset + size, failures.length),
    }));
  },

  render: (result) => [
    `check ${result.passed ? "passed" : "failed"}: ${countsInWords(result.counts)}`,
    ...result.services.map(({ id, state, reason, run }) => `  ${id} ${state}: ${reason}${run ? ` (${run})` : ""}`),
    ...moreLine(result),
  ],

  failed: ({ passed }) => !passed,
});

function reasonFor({ state, run }: ShownState, environment: string | undefined): string {
  if (!run) return `no current experiment has applied a fault to it${inEnvironment(environment)}`;
  const { outline } = run.series;
  const when = `on ${dayOf(timeOfRun(run))}${inEnvironment(outline.environment)}`;
  if (state === "unchecked") return `${outline.experiment} ran ${when}, but ${whyInconclusive(outline)}`;
  return `${outline.experiment} ${state === "broke" ? "broke" : "last passed"} ${when}`;
}
