import { expect, it } from "vitest";
import { annotatedGraph } from "../../src/tools/annotated.ts";
import { shop } from "../questions/support.ts";

it("annotates the graph with states, and keeps both while nothing changes", async () => {
  const { workspace } = await shop();
  const [{ graph, states }, again] = [await annotatedGraph(workspace.begin()), await annotatedGraph(workspace.begin())];
  expect(again.graph).toBe(graph);
  expect(again.states).toBe(states);
  expect(graph.nodes.has("gap:tumult-net::corrupt_bytes")).toBe(true);
  expect(Object.fromEntries(states)).toMatchObject({
    "exp:Postgres fails over": "stale",
    "svc:ledger": "broke",
    "svc:gateway": "untested",
    "compliance:DORA/Art.25": "broken",
    "compliance:DORA/Art.11": "evidenced",
    "compliance:DORA/Art.24": "untested",
  });
});
