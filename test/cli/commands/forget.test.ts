import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { quote } from "shell-quote";
import { expect, it } from "vitest";
import { chaosgraph, isolatedEnv, MAIN } from "../../support/command.ts";
import { describeUnless } from "../../support/needs.ts";
import { SLOW } from "../../support/team.ts";
import { manyRuns, testStore } from "../../support/test-store.ts";

async function storeOfThree() {
  const { add, ask, folder, store } = testStore();
  await add(SLOW, manyRuns(3));
  const forget = (before: string) => ["forget", "--before", before, "--store", store];
  return { folder, forget, left: async () => (await ask("query", { kind: "journal" })).count };
}

/** Runs the command on a terminal, and types `keys` if it asks. */
async function atTerminal(folder: string, args: string[], keys?: string) {
  const command = quote([process.execPath, MAIN, ...args]);
  const child = spawn("script", ["-qec", command, "/dev/null"], { env: isolatedEnv(folder, { CI: "" }) });
  let screen = "";
  child.stdout.on("data", (text) => {
    screen += text;
    if (String(text).includes("[y/N]")) child.stdin.write(keys ?? "\r");
  });
  const [code] = await once(child, "close");
  return { code, screen };
}

it("asks a script nothing", async () => {
  const { folder, forget, left } = await storeOfThree();
  expect(await chaosgraph(folder, forget("2062-01-01"))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Forgot 3 runs/),
  });
  expect(await left()).toBe(0);
});

const hasScript = String(spawnSync("script", ["--version"]).stdout).includes("util-linux");
describeUnless(!hasScript && "util-linux's script is not installed.", "forget at a terminal", () => {
  it("says what would go, and takes Enter or the end of input for a no", async () => {
    const { folder, forget, left } = await storeOfThree();
    for (const keys of ["\r", "\u0004"]) {
      const { code, screen } = await atTerminal(folder, forget("2062-01-01"), keys);
      expect(screen).toMatch(/Would forget 3 runs.*every run in the store.*Nothing was forgotten/s);
      expect([code, await left()]).toEqual([1, 3]);
    }
  });

  it("goes on after a yes, or with --yes", async () => {
    const { folder, forget, left } = await storeOfThree();
    const asked = await atTerminal(folder, forget("2026-01-01T00:00:30Z"), "y\r");
    expect(asked.screen).toMatch(/That leaves 2 runs.*Forgot 1 run/s);
    expect([asked.code, await left()]).toEqual([0, 2]);
    const { screen } = await atTerminal(folder, [...forget("2062-01-01"), "--yes"]);
    expect([screen.includes("[y/N]"), await left()]).toEqual([false, 0]);
  });
});
