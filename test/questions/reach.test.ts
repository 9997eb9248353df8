import fc from "fast-check";
import { expect, it } from "vitest";
import { ownEdges } from "../../src/mapping/rows.ts";
import { runKey } from "../../src/model/run-key.ts";
import { servicesAffected } from "../../src/questions/blast-radius.ts";
import { shortestPath } from "../../src/questions/path.ts";
import { runsInScope } from "../../src/state/scope.ts";
import { Graph } from "../../src/view/graph.ts";
import { RunLog } from "../../src/view/run-log.ts";
import { emptyStore, ids, run, slow, topology } from "./support.ts";

it("does not connect services that share only a fault, a control or an experiment", async () => {
  const { add, answer, ask, declare } = emptyStore();
  await declare(topology({ web: ["a"], a: ["db"], b: ["db"], db: [], c: [] }));
  await add(slow("a", { articles: ["Art. 25"] }), [run("ra", "06-01", "deviated"), run("never", "06-02", "aborted")]);
  await add(slow("c", { articles: ["Art. 25"] }), [run("rc", "06-01")]);
  await add({ title: "Both", faults: ["sh docker pause b", "sh docker pause c"] }, [run("rb", "06-01")]);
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

const SERVICES = 6;
const service = fc.nat(SERVICES - 1).map((index) => `svc:${index}`);
const injection = fc.record({ fault: fc.constantFrom("fault:x", "fault:y"), service, applied: fc.boolean() });
const estates = fc.record({
  needs: fc.array(fc.tuple(service, service), { maxLength: 9 }),
  runs: fc.array(
    fc.record({ title: fc.nat(2), injection, broke: fc.boolean(), articles: fc.subarray(["compliance:DORA/Art.25"]) }),
    { maxLength: 4 },
  ),
});

function graphOf({ needs, runs }) {
  const groups = runs.map(({ title, injection: { fault, service, applied }, broke, articles }, at) => ({
    digest: `${at}`,
    keys: runKey(BigInt(at), `${at}`),
    outline: {
      tool: "tumult",
      experiment: `exp:${title}`,
      status: broke ? "deviated" : "completed",
      verdict: !applied ? "inconclusive" : broke ? "broke" : "passed",
      injections: [{ fault, attrs: {}, category: "other", applied, hits: [{ service, via: "host" }] }],
      causes: broke && applied ? [{ fault, basis: "sole_fault" }] : [],
      articles,
      failing_actions: [],
    },
  }));
  const nodes = Array.from({ length: SERVICES }, (_, at) => ({
    id: `svc:${at}`,
    kind: "service",
    label: `${at}`,
    attrs: { declared: true },
  }));
  const declared = needs.map(([src, dst]) => ({ src, rel: "depends_on", dst, attrs: {} }));
  const graph = new Graph(new RunLog().with(groups), { nodes, edges: declared, meta: {} });
  return { graph, edges: [...graph.edges, ...groups.flatMap(({ outline, digest }) => ownEdges(outline, digest))] };
}

/** Every walk from a node that repeats none. */
function* walks(edges, nodes, taken = []) {
  yield { nodes, edges: taken };
  for (const edge of edges) {
    const next = edge.src === nodes.at(-1) ? edge.dst : edge.dst === nodes.at(-1) ? edge.src : undefined;
    if (next && !nodes.includes(next)) yield* walks(edges, [...nodes, next], [...taken, edge]);
  }
}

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
  const property = fc.property(estates, (given) => {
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

it("finds the radii that trying every walk finds, cycles and all", () => {
  const property = fc.property(estates, service, fc.option(fc.nat(3), { nil: undefined }), (given, centre, depth) => {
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
    const found = servicesAffected(runsInScope(graph), graph.node(centre), depth);
    expect(Object.fromEntries(found.map(({ id, distance }) => [id, distance]))).toEqual(expected);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});
