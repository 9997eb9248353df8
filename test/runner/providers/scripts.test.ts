import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { neighbors } from "../../../src/tools/catalog/neighbors.ts";
import { scratch } from "../../support/scratch.ts";
import { action, drill, outputs, setEnv, stage } from "../support.ts";

describe("a script plugin", () => {
  const manifest = (script: string) =>
    `name: acme\nversion: 0.1.0\ndescription: Faults\nactions[1]{name,script,description}:\n  drop,${script},Drops\nprobes[0]:\n`;
  const plugin = (folder: string, says: string) => ({
    [`${folder}/plugin.toon`]: manifest("drop.sh"),
    [`${folder}/drop.sh`]: `echo ${says} "$TUMULT_PREFIX" "$TUMULT_KEYS" $#`,
  });
  const calling = (name: string, input = {}) =>
    drill({ method: [action("call", { type: "script", plugin: "acme", function: name, arguments: input })] });

  it("gets its arguments in the environment; the nearest plugin wins", async () => {
    setEnv({ HOME: scratch(), TUMULT_PLUGIN_PATH: scratch(plugin("any", "far")) });
    const experiment = calling("drop", { prefix: "a b", keys: [1, "x"] });
    const near = stage(experiment, { ...plugin("plugins/z", "near"), "plugins/a/plugin.toon": "broken[2]: 1" });
    expect(outputs(await near.run())).toEqual(['near a b [1,"x"] 0']);
    expect((await near.ask(neighbors, { node_id: "exp:Drill" })).text).toContain("fault:acme::drop");
    expect(outputs(await stage(experiment).run())).toEqual(['far a b [1,"x"] 0']);
  });

  it.each([
    [calling("lift"), {}, "no function lift. The plugin has drop"],
    [calling("drop", { "a-b": 1 }), {}, "no shell identifier"],
    [calling("drop", { a: 1, A: 2 }), {}, "both be TUMULT_A"],
    [calling("drop"), { "plugins/p/plugin.toon": manifest("../../drill.json") }, "outside the plugin's folder"],
  ])("is checked first: %#", async (experiment, files, message) => {
    await expect(stage(experiment, { ...plugin("plugins/p", ""), ...files }).run()).rejects.toThrow(message);
  });

  it("is not taken from beyond the root through a link", async () => {
    setEnv({ HOME: scratch(), TUMULT_PLUGIN_PATH: "" });
    const { run, folder } = stage(calling("drop"));
    symlinkSync(scratch(plugin("p", "")), join(folder, "plugins"));
    await expect(run()).rejects.toThrow(/no script plugin acme.*outside the root/);
  });
});
