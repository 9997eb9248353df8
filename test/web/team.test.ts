import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { database, describePostgres } from "../support/postgres.ts";
import { writeFiles } from "../support/scratch.ts";
import { testStore } from "../support/test-store.ts";
import { describeInBrowser, linkTo, openPage, serve, texts } from "./browser.ts";
import { daysAgo, SLOW_DB } from "./shop.ts";

const TOKENS = { viewer: "v".repeat(32), operator: "o".repeat(32) };

const LONE_DB = `apiVersion: apps/v1
kind: Deployment
metadata: { name: db }
spec:
  replicas: 1
  template: { spec: { containers: [{ name: db, image: postgres }] } }
`;

async function brokenDb(store?: string) {
  const made = testStore(store);
  await made.add(SLOW_DB, [{ id: "db-1", at: daysAgo(1), status: "deviated" }]);
  return made;
}

describeInBrowser("the explorer with --allow-write", () => {
  it("takes no note from the page of another origin", async () => {
    const made = await brokenDb();
    const { url } = await serve(made, ["ui", "--allow-write"]);
    const other = createServer((_, response) => response.end("Another site")).listen(0, "127.0.0.1");
    onTestFinished(() => void other.close());
    await once(other, "listening");
    const page = await (await openPage(url)).context().browser().newPage();
    onTestFinished(() => page.close());
    await page.goto(`http://127.0.0.1:${other.address().port}/`);

    const reply = page.waitForResponse("**/api/note");
    const body = JSON.stringify({ node_id: "run:db-1", text: "From elsewhere" });
    await page.evaluate(
      ([to, body]) => fetch(to, { method: "POST", mode: "no-cors", body }).then(String, String),
      [`${url}api/note`, body],
    );
    expect((await reply).status()).toBe(403);
    expect((await made.ask("explain", { node_id: "run:db-1" })).notes ?? []).toEqual([]);
  });

  describePostgres("on PostgreSQL, with tokens", () => {
    it("shows a viewer the risks and the run, and lets only an operator void it", async () => {
      const made = await brokenDb(await database());
      const tokens = Object.entries(TOKENS).map(([role, token]) => `[[tokens]]\ntoken = "${token}"\nrole = "${role}"`);
      writeFiles(made.folder, { "tokens.toml": tokens.join("\n"), "db.yaml": LONE_DB });
      await made.ask("topology import", { path: `${made.folder}/db.yaml` });
      const { url } = await serve(made, [
        "mcp",
        "--transport",
        "http",
        "--auth-config",
        "tokens.toml",
        "--allow-write",
      ]);
      const page = await openPage(`${url}#/map?service=svc:db`, /status of 401/);
      async function signIn(token: string) {
        await page.getByLabel("Token", { exact: true }).fill(token);
        await page.keyboard.press("Enter");
      }

      await signIn(TOKENS.viewer);
      await texts(page.locator("dt:text('Risks') + dd")).toEqual([expect.stringMatching(/replica/)]);
      await linkTo(page, "Why it broke").click();
      await texts(page.locator("h1")).toEqual(["Slow database✕broke"]);
      expect(await page.getByLabel("Note").count()).toBe(0);

      await page.getByRole("button", { name: "Sign out" }).click();
      await signIn(TOKENS.operator);
      await page.getByLabel("Note").fill("A deploy");
      await page.getByRole("button", { name: "Void this run" }).click();
      await texts(page.locator("h1 .badge")).toEqual(["?void"]);
    });
  });
});
