import fc from "fast-check";
import { expect, it } from "vitest";
import { shortestPath } from "../../src/questions/path.ts";
import { graphOf, servicesThatShare, smallGraphs, walks } from "./walks.ts";

it("does not connect services that share only a fault, a control or an experiment", async () => {
  const { answer, ask } = await servicesThatShare();
  for (const [from, to] of [
    ["a", "c"],
    ["a", "b"],
    ["b", "c"],
    ["Slow a", "c"],
    ["dev:ra", "c"],
  ]) {
    expect(await ask("path", { from, to }), `${from} ${to}`).toMatchObject({
      found: false,
      notice: expect.any(String),
    });
  }
  expect((await answer("path", { from: "web", to: "dev:ra" })).text.split("\n")).toEqual([
    "(svc:web)",
    "  -[depends_on]->(svc:a)",
    "  <-[observed_on]-(fault:tumult-net::inject_latency)",
    "  <-[caused_by]-(dev:ra) deviated broke 2026-06-01T09:00:00Z",
  ]);
});

/** The rule of the manual, applied to a whole walk. */
function implies(runs, { nodes, edges }) {
  const isService = (id) => id.startsWith("svc:");
  const [first, last] = [nodes.findIndex(isService), nodes.findLastIndex(isService)];
  if (first < 0) return true;
  if (!nodes.slice(first, last).every(isService)) return false;
  if (new Set(edges.slice(first, last).map(({ src }, at) => src === nodes[first + at])).size > 1) return false;
  const own = (end, beyond) => /^dev:/.test(end) && runs[end.slice(4)].injection.service === beyond;
  return nodes.every(
    (id, at) =>
      at === 0 ||
      at === nodes.length - 1 ||
      !/^(fault|compliance):/.test(id) ||
      (at === 1 && own(nodes[0], nodes[2])) ||
      (at === nodes.length - 2 && own(nodes.at(-1), nodes.at(-3))),
  );
}

it("finds the paths that trying every walk finds", () => {
  const property = fc.property(smallGraphs, (given) => {
    const { graph, edges } = graphOf(given);
    const all = [...new Set(edges.flatMap(({ src, dst }) => [src, dst]))];
    for (const from of all) {
      const shortest = new Map();
      for (const walk of walks(edges, [from])) {
        const to = walk.nodes.at(-1);
        if (implies(given.runs, walk)) shortest.set(to, Math.min(shortest.get(to) ?? Infinity, walk.edges.length));
      }
      const paths = all.map((to) => shortestPath(graph, from, to));
      expect(paths.map((path, at) => `${from} ${all[at]} ${path?.edges.length}`)).toEqual(
        all.map((to) => `${from} ${to} ${shortest.get(to)}`),
      );
      const joins = ({ src, rel, dst }, a, b) =>
        [src, dst].sort().join() === [a, b].sort().join() &&
        edges.some((edge) => edge.src === src && edge.rel === rel && edge.dst === dst);
      const sound = (path) =>
        implies(given.runs, path) && path.edges.every((edge, at) => joins(edge, path.nodes[at], path.nodes[at + 1]));
      expect(paths.filter((path) => path && !sound(path))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});
