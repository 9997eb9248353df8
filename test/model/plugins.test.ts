import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { findPlugins } from "../../src/ingest/plugins.ts";
import { TUMULT_PLUGINS } from "../../src/model/plugins.ts";
import { emptyStore } from "../questions/support.ts";
import { CORPUS, describeCorpus } from "../support/corpus.ts";

describeCorpus("Tumult's own manifests", () => {
  it("hold no action that the catalog lacks, but for those it has dropped", () => {
    const { folder } = emptyStore();
    vi.stubEnv("TUMULT_PLUGIN_PATH", join(CORPUS, "tumult/plugins"));
    const { plugins, problems } = findPlugins(folder);
    expect([plugins.length, problems]).toEqual([10, []]);
    const unlisted = plugins.flatMap(({ name, actions }) =>
      actions.filter((action) => !TUMULT_PLUGINS.find((plugin) => plugin.name === name)?.actions.includes(action)),
    );
    expect(unlisted.filter((action) => !action.startsWith("jmeter-"))).toEqual([]);
  });
});
