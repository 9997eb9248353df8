import { expect, it } from "vitest";
import { emptyStore, run, slow, topology } from "../../questions/support.ts";
import { chaosgraph } from "../../support/command.ts";

it("gates a release on the services in scope, and never on none", async () => {
  const made = emptyStore();
  const check = (...args) =>
    chaosgraph(made.folder, ["check", "--store", made.store, "--as-of", "2026-07-01", ...args]);
  await made.add({ title: "Nameless", faults: ["sh stress-ng --cpu 1"] }, [run("n", "06-01")]);
  expect(await check()).toMatchObject({ code: 1, stderr: expect.stringContaining("no service to check") });

  await made.add(slow("db"), [run("a", "06-01")]);
  await made.declare(topology({ api: ["db"], db: [] }));
  const [passed, failed] = await Promise.all([check("--service", "db"), check("--service", "db", "--service", "api")]);
  expect(passed).toMatchObject({ code: 0, stdout: "check passed: 1 passed\n" });
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining("svc:api untested: no current experiment") });
  expect((await made.ask("check", { service: ["db"], max_age_days: 7 })).passed).toBe(false);
});
