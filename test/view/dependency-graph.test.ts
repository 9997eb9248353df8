import fc from "fast-check";
import { expect, it } from "vitest";
import { dependenciesOf, dependentsOf, distances } from "../../src/view/dependency-graph.ts";

it("counts as many dependents as a walk from each service finds, with cycles too", () => {
  const service = fc.nat(24).map((n) => `svc:s${n}`);
  fc.assert(
    fc.property(fc.array(fc.tuple(service, service), { maxLength: 60, size: "max" }), (links) => {
      const graph = { edges: links.map(([src, dst]) => ({ src, rel: "depends_on", dst })) };
      for (const id of [...links.flat(), "svc:alone"])
        expect(dependentsOf(graph, id)).toBe(distances([id], dependenciesOf(graph).neededBy).size - 1);
    }),
    { seed: 1, numRuns: 200 },
  );
});
