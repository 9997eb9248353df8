import { z } from "zod";
import { tally } from "../../base/collections.ts";
import { ChaosGraphError } from "../../base/errors.ts";
import { SERVICE_STATES } from "../../model/states.ts";
import { breakFields, reasonForState, stateInWords } from "../../present/service-state.ts";
import { countsInWords } from "../../present/wording.ts";
import { servicesByDependents } from "../../questions/coverage.ts";
import { belongingTo, narrowed } from "../../state/ownership.ts";
import { stateOfService, urgencyOf } from "../../state/service-state.ts";
import { runNodeId } from "../../view/graph.ts";
import { findServices } from "../../view/lookup.ts";
import { continuation, fitToBudget, moreLine } from "../budget.ts";
import { brokeAsField, brokenInField, nextOffset, ownership, paging, scope, storePath } from "../params.ts";
import { nothingBelongs, scopedRunsFor, toIngestAgain, whyNoServices } from "../scope.ts";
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
    ...ownership,
    ...scope,
    ...paging,
    store_path: storePath,
  }),
  output: z.object({
    passed: z.boolean(),
    counts: z.record(z.enum(SERVICE_STATES), z.int()).describe("All services in scope, by state"),
    services: z
      .array(
        z.object({
          id: z.string(),
          state: z.enum(SERVICE_STATES),
          broke_as: brokeAsField,
          reason: z.string(),
          broken_in: brokenInField,
          run: z.string().optional(),
        }),
      )
      .describe("Those that have not passed, worst first"),
    next_offset: nextOffset,
  }),

  async run({ service, limit, offset, ...args }, call) {
    const scoped = await scopedRunsFor(call, args);
    const belongs = belongingTo(scoped.graph, args);
    const named = service?.flatMap((typed) => findServices(scoped.graph, typed));
    const ids = narrowed(named ? [...new Set(named)] : servicesByDependents(scoped), belongs);
    if (ids.length === 0)
      throw new ChaosGraphError(
        `There is no service to check. ${belongs ? nothingBelongs(args, "service") : whyNoServices(scoped)}`,
      );
    const states = ids.map((id) => ({ id, ...stateOfService(scoped, id) }));
    const counts = tally(
      SERVICE_STATES,
      states.map(({ state }) => state),
    );
    const failures = states
      .filter(({ state }) => state !== "passed")
      .sort((a, b) => urgencyOf(a.state) - urgencyOf(b.state));
    call.notices.push(...toIngestAgain(scoped.graph));
    return fitToBudget(limit, 50, (size) => ({
      passed: failures.length === 0,
      counts,
      services: failures.slice(offset, offset + size).map(({ id, ...shown }) => ({
        id,
        state: shown.state,
        reason: reasonForState(scoped, shown),
        ...breakFields(scoped, shown),
        run: shown.run && runNodeId(shown.run),
      })),
      ...continuation(offset + size, failures.length),
    }));
  },

  render: (result) => [
    `check ${result.passed ? "passed" : "failed"}: ${countsInWords(result.counts)}`,
    ...result.services.map(
      ({ id, state, broke_as, reason, run }) =>
        `  ${id} ${stateInWords(state, broke_as)}: ${reason}${run ? ` (${run})` : ""}`,
    ),
    ...moreLine(result),
  ],

  failed: ({ passed }) => !passed,
});
