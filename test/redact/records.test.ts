import { expect, it } from "vitest";
import { action, experiment, hypothesis, journal, read, result, shell, toon } from "../readers/documents.ts";

function commandsOf(...lines) {
  const method = lines.map((line, index) => action(`step ${index}`, shell(line)));
  return read(toon(experiment({ method }))).definitions[0].method.map(({ provider }) => provider.arguments[1]);
}

function observedAfter(error, output) {
  const method_results = [result("hit", { status: "failed", error })];
  const [run] = read(toon(journal({ method_results, steady_state_after: hypothesis(false, output) }))).runs;
  return run.checks.at(-1).observed;
}

it.each([
  "./kill --password hunter2",
  "curl -u admin:hunter2 http://api",
  "curl -H 'X-Api-Key: hunter2' http://api",
  "psql postgres://u:hunter2@db/x",
  "PGPASSWORD=hunter2 psql",
  "docker exec -e 'DB_PASSWORD=hunter2' db run",
  "echo hunter2 | docker login --password-stdin",
])("removes from every command the secret of %s", (line) => {
  expect(commandsOf("./unlock hunter2", line)[0]).toBe("./unlock [redacted]");
});

it.each(["APP=cart ./drill", "./kill --password cart"])("keeps the service cart beside %s", (line) => {
  expect(commandsOf("docker pause cart", line)[0]).toBe("docker pause cart");
});

it("removes a plain word from outputs, even where it is cut in half", () => {
  expect(observedAfter("password=swordfish", "login with swordfish refused")).toBe("login with [redacted] refused");
  expect(observedAfter("password=swordfish", `${"no ".repeat(64)}swordfish refused`)).toMatch(/no \[redacted\]…$/);
});
