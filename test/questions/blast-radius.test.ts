import fc from "fast-check";
import { expect, it } from "vitest";
import { blastRadiusOf } from "../../src/questions/blast-radius.ts";
import { runsInScope } from "../../src/state/scope.ts";
import { ids } from "./support.ts";
import { graphOf, service, servicesThatShare, smallGraphs, walks } from "./walks.ts";

it("reaches only the services hit and those that depend on them", async () => {
  const { ask } = await servicesThatShare();
  const radius = async (node_id, more = {}) =>
    ids((await ask("blast-radius", { node_id, ...more })).services).join(" ");
  for (const node of ["svc:a", "Slow a", "run:ra", "dev:ra"]) expect(await radius(node), node).toBe("svc:a svc:web");
  expect(await radius("fault:tumult-net::inject_latency")).toBe("svc:a svc:c svc:web");
  expect(await radius("db", { depth: 1 })).toBe("svc:db svc:a svc:b");
  expect(await ask("blast-radius", { node_id: "run:never" })).toMatchObject({
    services: [],
    notice: "This run applied no fault to a named service.",
  });
});

it("finds the radii that trying every walk finds, cycles and all", () => {
  const property = fc.property(
    smallGraphs,
    service,
    fc.option(fc.nat(3), { nil: undefined }),
    (given, centre, depth) => {
      const { graph, edges } = graphOf(given);
      const expected = {};
      for (const walk of walks(
        edges.filter(({ rel }) => rel === "depends_on"),
        [centre],
      )) {
        const [id, { length }] = [walk.nodes.at(-1), walk.edges];
        const upward = walk.edges.every(({ dst }, at) => dst === walk.nodes[at]);
        if (upward && length <= (depth ?? Infinity)) expected[id] = Math.min(expected[id] ?? Infinity, length);
      }
      const found = blastRadiusOf(runsInScope(graph), graph.node(centre), depth).services;
      expect(Object.fromEntries(found.map(({ id, distance }) => [id, distance]))).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});
