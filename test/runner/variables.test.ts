import { describe, expect, it } from "vitest";
import { neighbors } from "../../src/tools/catalog/neighbors.ts";
import { action, drill, later, outputs, setEnv, shell, stage } from "./support.ts";

describe("variables", () => {
  it("fill every string, reach the environment, and shape the graph", async () => {
    setEnv({ DRILL_SYSTEM: "ledger" });
    const { run, ask } = stage(
      drill({
        title: "Drill ${round}",
        target: { system: "${config.system}" },
        configuration: {
          system: { type: "env", key: "DRILL_SYSTEM" },
          size: { type: "inline", value: 1 },
          mode: { type: "inline", value: "theirs" },
          "no-name": { type: "inline", value: "" },
        },
        method: [
          action(
            "poke",
            shell("echo ${config.size} $${TUMULT_CONFIG_SIZE} $TUMULT_CONFIG_MODE", {
              env: { TUMULT_CONFIG_MODE: "own" },
            }),
          ),
        ],
      }),
    );
    const answer = await run({ variables: { round: "two", "config.size": "9" } });
    expect(outputs(answer)).toEqual(["9 9 own"]);
    expect(answer.notice).toContain("config.no-name");
    expect((await ask(neighbors, { node_id: "exp:Drill two", rel: "targets" })).text).toContain("svc:ledger");
  });

  it("cannot carry a NUL byte into a command", async () => {
    await expect(stage(drill(later("echo ${x}"))).run({ variables: { x: "\0" } })).rejects.toThrow("NUL");
  });

  it("are left to the shell when the experiment has none", async () => {
    expect(outputs(await stage(drill({ method: [action("poke", "x=1; echo ${x}")] })).run())).toEqual(["1"]);
  });
});
