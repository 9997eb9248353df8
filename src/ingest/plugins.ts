import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { BoundedCache } from "../base/cache.ts";
import { sha256 } from "../base/digest.ts";
import { isExpected, orElse, unreadable } from "../base/errors.ts";
import type { InstalledPlugins, Plugin } from "../model/plugins.ts";
import { readPluginManifest } from "../readers/tumult/plugin-manifest.ts";
import { readBytes } from "./read-bytes.ts";

const lastFound = new BoundedCache<InstalledPlugins>(1);

/** Where Tumult looks for plugins, in its order. The first is the working directory's. */
export function pluginFolders(workingDirectory: string): string[] {
  const listed = process.env.TUMULT_PLUGIN_PATH?.split(delimiter).filter(Boolean) ?? [];
  return ["plugins", join(homedir(), ".tumult", "plugins"), ...listed].map((folder) =>
    resolve(workingDirectory, folder),
  );
}

/** The answer is the same object until a manifest comes, goes or changes. */
export function findPlugins(workingDirectory: string): InstalledPlugins {
  const manifests = pluginFolders(workingDirectory).flatMap(manifestsIn);
  return lastFound.remember(sha256(JSON.stringify(manifests)), () => readAll(manifests.map(({ path }) => path)));
}

/** A `plugins` folder may be anyone's, and hold anything: what cannot be reached is passed over. */
export function manifestsIn(folder: string): { path: string; stamp: string }[] {
  const names = existsSync(folder) ? orElse(() => readdirSync(folder), []) : [];
  return names.sort().flatMap((name) => {
    const path = join(folder, name, "plugin.toon");
    const stats = orElse(() => statSync(path, { throwIfNoEntry: false }), undefined);
    return stats?.isFile() ? [{ path, stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}` }] : [];
  });
}

function readAll(paths: readonly string[]): InstalledPlugins {
  const plugins = new Map<string, Plugin>();
  const problems: string[] = [];
  for (const path of new Set(paths)) {
    try {
      const plugin = readPluginManifest(readBytes(path));
      if (!plugins.has(plugin.name)) plugins.set(plugin.name, plugin);
    } catch (error) {
      if (!isExpected(error)) throw error;
      problems.push(`${path}: ${unreadable(error)}`);
    }
  }
  return { plugins: [...plugins.values()], problems };
}
