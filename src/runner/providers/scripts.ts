import { realpathSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { ChaosGraphError, messageOf, prefixErrors } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { manifestsIn, pluginFolders } from "../../ingest/plugins.ts";
import { readBytes } from "../../ingest/read-bytes.ts";
import { Field } from "../../parse/field.ts";
import { parseDocument, textOf } from "../../parse/syntax.ts";
import type { RunLocation } from "../experiment.ts";
import { SHELL_NAME } from "../variables.ts";

/** The script behind a function of a script plugin. The first plugin of that name wins, in Tumult's order. */
export function findScript(plugin: string, name: string, location: RunLocation): string {
  const problems: string[] = [];
  for (const [place, folder] of pluginFolders(location.folder).entries()) {
    // The other folders were chosen by whoever started us. Only `./plugins` could be made to lead out of the root.
    const permit = place === 0 ? location.permit : resolve;
    for (const { path } of manifestsIn(folder)) {
      let manifest: Field;
      try {
        manifest = prefixErrors(path, () => new Field(parseDocument(textOf(readBytes(permit(path))), "TOON")));
        if (prefixErrors(path, () => manifest.get("name").text()) !== plugin) continue;
      } catch (error) {
        problems.push(messageOf(error));
        continue;
      }
      return permit(prefixErrors(path, () => scriptOf(manifest, name, dirname(path))));
    }
  }
  const unread = problems.length > 0 ? `. Could not read ${problems[0]}` : "";
  throw new ChaosGraphError(
    `no script plugin ${plugin}. Put its folder in ./plugins, ~/.tumult/plugins or a folder of TUMULT_PLUGIN_PATH${unread}`,
  );
}

function scriptOf(manifest: Field, name: string, folder: string): string {
  const entries = [...manifest.get("actions").items(), ...manifest.get("probes").items()];
  const names = entries.map((entry) => entry.get("name").text());
  const script = entries[names.indexOf(name)]?.get("script").text();
  if (script === undefined) throw new ChaosGraphError(`no function ${name}. The plugin has ${names.join(", ")}`);
  const path = prefixErrors(script, () => realpathSync(resolve(folder, script)));
  if (path.startsWith(realpathSync(folder) + sep)) return path;
  throw new ChaosGraphError(`${script} lies outside the plugin's folder. Move it there`);
}

/** A script gets its arguments as environment variables. */
export function scriptEnvironment(input: JsonObject): Record<string, string> {
  const env: Record<string, string> = {};
  for (const [key, value] of Object.entries(input)) {
    const name = `TUMULT_${key.toUpperCase()}`;
    if (!SHELL_NAME.test(key)) throw new ChaosGraphError(`the argument "${key}" is no shell identifier. Rename it`);
    if (name in env) throw new ChaosGraphError(`two arguments would both be ${name}. Rename one`);
    env[name] = typeof value === "string" ? value : JSON.stringify(value);
  }
  return env;
}
