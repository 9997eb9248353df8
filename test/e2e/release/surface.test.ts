import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { commandLines, exportLines, routeLines, toolLines } from "../../../scripts/release/surface.ts";
import { start } from "../../support/command.ts";
import { connectTo, startHttp } from "../../support/mcp.ts";
import { scratch } from "../../support/scratch.ts";
import { RELEASES, recorded } from "./recorded.ts";

const BUILD = fileURLToPath(new URL("../../..", import.meta.url));

function expectAll(released: string[], today: string[]) {
  expect(released.length).toBeGreaterThan(0);
  expect(released.filter((line) => !today.includes(line))).toEqual([]);
}

describe.each(RELEASES)("a program written against %s", (release) => {
  const { commands, tools, mcpRoutes, uiRoutes, exports } = recorded(release, "surface");

  it("finds its commands and flags", async () => expectAll(commands, await commandLines(BUILD)));

  it("finds its exports", async () => expectAll(exports, await exportLines(BUILD)));

  it("finds its tools, their fields, and the server's routes", async () => {
    const { url } = await startHttp(scratch(), ["--allow-write", "--allow-run"]);
    expectAll(tools, toolLines((await connectTo(url)).tools));
    expectAll(mcpRoutes, await routeLines(url, mcpRoutes));
  });

  it("finds the explorer's routes", async () => {
    const [, address] = await start(scratch(), ["ui", "--port", "0"]).printed("stderr", /Listening on (\S+)\n/);
    expectAll(uiRoutes, await routeLines(new URL(address), uiRoutes));
  });
});
