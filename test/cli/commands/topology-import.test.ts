import { expect, it } from "vitest";
import { chaosgraph } from "../../support/command.ts";
import { scratch } from "../../support/scratch.ts";

it("sums up an import of 3,000 services, and lists it with --verbose", async () => {
  const services = Array.from({ length: 3_000 }, (_, n) => `[[service]]\nname = "s${n}"\nownr = "team"\n`);
  const folder = scratch({ "topology.toml": services.join("") });
  const lines = async (...flags: string[]) =>
    (await chaosgraph(folder, ["topology", "import", "topology.toml", "--dry-run", ...flags])).stdout.split("\n");
  const brief = await lines();
  expect(brief.join("\n").length).toBeLessThan(1_000);
  expect(brief).toContainEqual(expect.stringMatching(/warning: .*"ownr" is ignored.*\(and 2999 more like it\)/));
  const all = await lines("--verbose");
  expect(all.filter((line) => line.startsWith("  svc:"))).toHaveLength(3_000);
  expect(all.filter((line) => line.includes("ownr"))).toHaveLength(3_000);
});
