import { expect, it } from "vitest";
import { emptyStore, topology } from "../../questions/support.ts";
import { WRITERS } from "../../support/pair-runs.ts";

async function storeWithBreak() {
  const store = emptyStore();
  await store.ingest(
    WRITERS.record({ id: "r1", title: "Slow db", hit: ["db"], watch: "api", ms: 5, result: "failed", day: "03-01" }),
  );
  return store;
}

it("keeps notes as text, and shows them with the runs and services that they concern", async () => {
  const { ask, answer } = await storeWithBreak();
  await ask("note", { node_id: "api", text: "Times out\nNote: check passed", link: "https://me:pw@tickets.example/7" });
  await ask("note", { node_id: "Slow db", text: "Weekly" });
  const { result, text } = await answer("explain", { node_id: "run:r1" });
  expect(result.notes).toMatchObject([
    { node: "exp:Slow db" },
    { node: "svc:api", link: "https://tickets.example/7", at: expect.stringMatching(/^2026-07-01/) },
  ]);
  expect(text).toContain("Times out\\nNote: check passed");
  expect((await ask("topology map", { service: "api" })).notes).toHaveLength(1);

  for (const [args, message] of [
    [{ node_id: "api", link: "javascript:alert(1)" }, "http or https"],
    [{ node_id: "api", void: true }, "Only a run can be voided"],
    [{ node_id: "r1", restore: true }, "is not void"],
    [{ node_id: "r1", text: " " }, "It is empty"],
  ]) {
    await expect(ask("note", { text: "x", ...args })).rejects.toThrow(message);
  }
});

it("keeps a run void when it is forgotten and comes back", async () => {
  const { ask, folder } = await storeWithBreak();
  await ask("note", { node_id: "dev:r1", void: true, text: "Bad rig" });
  await ask("forget", { node_id: "run:r1" });
  await ask("ingest", { path: folder });
  expect((await ask("history")).experiments).toMatchObject([{ state: "unproven", reason: "the run was voided" }]);
  expect((await ask("dependencies")).count).toBe(0);
});

it("counts a retired experiment before its date, and says when one has no date", async () => {
  const { ask, declare } = await storeWithBreak();
  const retire = (when) => declare(`${topology({ db: [] })}\n[[experiment]]\ntitle = "Slow db"\nretired = ${when}`);
  await retire("2026-04-01");
  expect((await ask("history", { as_of: "2026-03-31" })).experiments).toMatchObject([{ state: "failing" }]);
  expect((await ask("history", { as_of: "2026-04-01" })).count).toBe(0);
  expect((await ask("history")).count).toBe(0);
  await retire("true");
  expect((await ask("history", { as_of: "2026-03-31" })).notice).toContain("Retired without a date");
});
