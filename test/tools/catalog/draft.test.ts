import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { topology } from "../../questions/support.ts";
import { freePort } from "../../runner/support.ts";
import { database, describePostgres } from "../../support/postgres.ts";
import { writeFiles } from "../../support/scratch.ts";
import { testStore } from "../../support/test-store.ts";

it("drafts what `run` can run, which proves nothing until a client crosses the proxy", async () => {
  const listen = `127.0.0.1:${await freePort()}`;
  let usesProxy = false;
  // One server plays both: `/` is web, which calls `/cache`, by way of the proxy if it is told to and finds one.
  const server = createServer(async ({ url }, response) => {
    const failure =
      url === "/" && usesProxy && (await fetch(`http://${listen}/cache`).catch(({ cause }) => cause)).code;
    response.writeHead(failure && failure !== "ECONNREFUSED" ? 502 : 200, { connection: "close" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address();

  const { ask, answer, declare, folder } = testStore();
  await declare(
    topology({
      web: { depends_on: ["cache"], health: `http://127.0.0.1:${port}/`, aliases: [`127.0.0.1:${port}`] },
      cache: [],
    }),
  );
  async function draftAndRun(category: string, seconds: number) {
    const { file_name, content } = await ask("draft", { service: "cache", category });
    writeFiles(folder, { [file_name]: content.replace("pause_after_s: 10", `pause_after_s: ${seconds}`) });
    const [experiment_path, journal_path] = [join(folder, file_name), join(folder, `${category}-${usesProxy}.toon`)];
    const variables = { "config.listen": listen, "config.upstream": `localhost:${port}` };
    const { text } = await answer("run", { experiment_path, journal_path, variables, rollback_strategy: "always" });
    return { text, paths: [experiment_path, journal_path] };
  }
  const proofs = async () =>
    (await ask("dependencies")).dependencies[0].proofs.map((one) => `${one.category} ${one.state}`);

  const idle = await draftAndRun("latency", 0.1);
  expect(idle.text).toContain("latency applied no fault");
  expect(await proofs()).toEqual([]);
  const elsewhere = testStore();
  await elsewhere.ask("ingest", { paths: idle.paths });
  expect(await elsewhere.ask("explain", { node_id: "web survives latency in cache" })).toMatchObject({
    status: "completed",
    verdict: "inconclusive",
    reason: expect.stringContaining("no connection crossed the proxy"),
  });

  usesProxy = true;
  await draftAndRun("latency", 3);
  // The guard cuts this one short.
  await draftAndRun("outage", 60);
  expect(await proofs()).toEqual(["outage broke", "latency survived"]);
});

describePostgres("with a database for its store", () => {
  it("asks for the address, which may hold a password, and does not repeat it", async () => {
    const address = await database();
    const { ask, declare } = testStore(address);
    await declare(topology({ cache: [] }));
    const result = await ask("draft", { service: "cache", category: "latency" });
    expect(JSON.stringify(result)).not.toContain(new URL(address).pathname);
    expect(result.todo.at(-1)).toContain("Export CHAOSGRAPH_STORE");
  });
});
