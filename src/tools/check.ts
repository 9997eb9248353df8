import { z } from "zod";
import { servicesByWeight } from "../graph/coverage.ts";
import { tally } from "../graph/derived.ts";
import { journalOf } from "../graph/graph.ts";
import { whyInconclusive } from "../graph/history.ts";
import { findNode } from "../graph/lookup.ts";
import { timeOfRun } from "../graph/series.ts";
import { SERVICE_STATES, type Standing, standingOf, urgencyOf } from "../graph/standing.ts";
import { ChaosGraphError } from "../model/errors.ts";
import { continuation, fitted, moreLine } from "./budget.ts";
import { nextOffset, paging, scope, storePath } from "./params.ts";
import { estateFor, whyNoServices } from "./scope.ts";
import { defineTool } from "./tool.ts";
import { countsInWords, dayOf, inEnvironment } from "./wording.ts";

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
    const estate = await estateFor(call, args);
    const named = service?.map((typed) => findNode(estate.graph, typed, ["service"]).id);
    const ids = named ? [...new Set(named)] : servicesByWeight(estate);
    if (ids.length === 0) throw new ChaosGraphError(`There is no service to check. ${whyNoServices(estate)}`);
    const standings = ids.map((id) => ({ id, ...standingOf(estate, id) }));
    const counts = tally(
      SERVICE_STATES,
      standings.map(({ state }) => state),
    );
    const failures = standings
      .filter(({ state }) => state !== "passed")
      .sort((a, b) => urgencyOf(a.state) - urgencyOf(b.state));
    return fitted(limit, 50, (size) => ({
      passed: failures.length === 0,
      counts,
      services: failures.slice(offset, offset + size).map(({ id, state, run }) => ({
        id,
        state,
        reason: reasonFor({ state, run }, estate.scope.environment),
        run: run && journalOf(run),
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

function reasonFor({ state, run }: Standing, environment: string | undefined): string {
  if (!run) return `no current experiment has applied a fault to it${inEnvironment(environment)}`;
  const { outline } = run.series;
  const when = `on ${dayOf(timeOfRun(run))}${inEnvironment(outline.environment)}`;
  if (state === "unchecked") return `${outline.experiment} ran ${when}, but ${whyInconclusive(outline)}`;
  return `${outline.experiment} ${state === "broke" ? "broke" : "last passed"} ${when}`;
}
