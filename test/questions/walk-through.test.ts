import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "shell-quote";
import { expect, it } from "vitest";
import { chaosgraph } from "../support/command.ts";
import { shop, TODAY } from "./support.ts";

const PAGE = fileURLToPath(new URL("../../docs/questions.md", import.meta.url));
const EXAMPLE = /(?<=^```console\n\$ chaosgraph (.*)\n)[\s\S]*?(?=^```$)/gm;

// After a change of wording, `vitest run -u` writes the page anew.
it("prints what docs/questions.md shows", async () => {
  const { folder, store } = await shop();
  const env = {
    CHAOSGRAPH_STORE: store,
    NODE_OPTIONS: `--import=data:text/javascript,Date.now=()=>${Date.parse(TODAY)}`,
  };
  const page = readFileSync(PAGE, "utf8");
  const outputs = new Map();
  for (const [, line] of page.matchAll(EXAMPLE)) {
    const { stdout, stderr } = await chaosgraph(folder, parse(line), { env });
    expect(stderr, line).toBe("");
    outputs.set(line, stdout.replaceAll(folder, "/shop"));
  }
  expect(outputs.size).toBeGreaterThanOrEqual(10);
  await expect(page.replace(EXAMPLE, (_, line) => outputs.get(line))).toMatchFileSnapshot(PAGE);
});
