import { ChaosGraphError } from "../../base/errors.ts";
import { RUN_IN_TUMULT, type RunLocation, type RunnableProvider } from "../experiment.ts";
import type { ProcessCommand, Processes, ProcessResult } from "./processes.ts";
import { findScript, scriptEnvironment } from "./scripts.ts";
import { bindNet, type Proxies } from "./tumult-net.ts";

/** What a step starts is kept here, so that the run can end it. */
export interface StepResources {
  readonly processes: Processes;
  readonly proxies: Proxies;
}

export type RunStep = (resources: StepResources, signal?: AbortSignal) => Promise<ProcessResult>;

/** Finds out all that can be known before the first step, and throws if the provider could not run. */
export function bindProvider(
  provider: RunnableProvider,
  location: RunLocation,
  exported: ProcessCommand["env"],
): RunStep {
  if (provider.type === "native") {
    if (provider.plugin !== "tumult-net") {
      throw new ChaosGraphError(`ChaosGraph does not run the native plugin ${provider.plugin}. ${RUN_IN_TUMULT}`);
    }
    const call = bindNet(provider.function, provider.arguments);
    return ({ proxies }) => call(proxies);
  }
  const own =
    provider.type === "process"
      ? provider
      : {
          path: "/bin/sh",
          arguments: [findScript(provider.plugin, provider.function, location)],
          env: scriptEnvironment(provider.arguments),
        };
  const command = { ...own, env: { ...exported, ...own.env }, folder: location.folder, timeout_s: provider.timeout_s };
  if ([command.path, command.arguments, Object.entries(command.env)].flat(3).some((text) => text.includes("\0"))) {
    throw new ChaosGraphError("an argument or a variable holds a NUL byte. Remove it");
  }
  return ({ processes }, signal) => processes.run(command, signal);
}
