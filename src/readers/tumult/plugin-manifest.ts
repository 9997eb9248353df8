import type { Plugin } from "../../model/plugins.ts";
import { Field } from "../../parse/field.ts";
import { MAX_STEPS } from "../../parse/limits.ts";
import { parseDocument, textOf } from "../../parse/syntax.ts";

/** Reads the `plugin.toon` of a Tumult script plugin. */
export function readPluginManifest(bytes: Uint8Array): Plugin {
  const manifest = new Field(parseDocument(textOf(bytes), "TOON"));
  const actions = manifest.get("actions").items(MAX_STEPS);
  return {
    name: manifest.get("name").id(),
    actions: [...new Set(actions.map((action) => action.get("name").id()))],
  };
}
