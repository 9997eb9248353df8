import { z } from "zod";
import { UsageError } from "../../base/errors.ts";
import { idOf } from "../../model/graph.ts";
import { fitToBudget } from "../budget.ts";
import { storePath } from "../params.ts";
import { defineTool } from "../tool.ts";

export const topologyImport = defineTool({
  name: "tumult_topology_import",
  description:
    "Declare the services and their dependencies, from Tumult's TOML, Docker Compose or Backstage files. " +
    "Replaces the topology declared before.",
  access: "write",
  command: {
    name: "topology import",
    summary: "Declare services and dependencies from TOML, Compose or Backstage files",
    positionals: ["paths"],
    omit: ["path", "toml_content"],
  },
  input: z.object({
    toml_content: z.string().optional().describe("The topology as text, in place of a path"),
    path: z.string().optional().describe("A file or folder"),
    paths: z.array(z.string()).optional().describe("Files and folders, which together are the topology"),
    store_path: storePath,
  }),
  output: z.object({
    services: z.int(),
    dependencies: z.int(),
    service_ids: z.array(z.string()),
    warnings: z.array(z.string()).optional(),
    left_out: z.int().optional().describe("Service ids and warnings that are not listed"),
  }),

  async run({ toml_content, path, paths = [] }, call) {
    const given = call.inputPaths(path === undefined ? paths : [path, ...paths]);
    if (given.length > 0 === (toml_content !== undefined)) {
      throw new UsageError(call.confined ? "Give exactly one of toml_content and path." : "Name a file or a folder.");
    }
    const { importTopology, topologyFiles } = await import("../../ingest/topology.ts");
    const { topology, warnings } = await call.writeStore(async (store) => {
      const files =
        toml_content === undefined
          ? await topologyFiles(store, given, (one) => call.workspace.permit(one))
          : [{ path: "toml_content", bytes: Buffer.from(toml_content), named: true }];
      return importTopology(store, files);
    });
    const ids = topology.services.map(({ name }) => idOf("service", name));
    return fitToBudget(call.confined ? undefined : Number.POSITIVE_INFINITY, 200, (size) => {
      const leftOut = Math.max(0, ids.length - size) + Math.max(0, warnings.length - size);
      return {
        services: ids.length,
        dependencies: topology.services.reduce((sum, { depends_on }) => sum + depends_on.length, 0),
        service_ids: ids.slice(0, size),
        ...(warnings.length > 0 && { warnings: warnings.slice(0, size) }),
        ...(leftOut > 0 && { left_out: leftOut }),
      };
    });
  },

  render: ({ services, dependencies, service_ids, warnings = [], left_out }) => [
    `services: ${services}, dependencies: ${dependencies}`,
    ...(service_ids.length > 0 ? [`  ${service_ids.join(", ")}`] : []),
    ...warnings.map((warning) => `  warning: ${warning}`),
    ...(left_out ? [`  and ${left_out} more services and warnings`] : []),
  ],
});
