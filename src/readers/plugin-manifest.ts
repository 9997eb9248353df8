import type { Plugin } from "../model/catalog.ts";
import { Field } from "./field.ts";
import { MAX_STEPS } from "./limits.ts";
import { parse, textOf } from "./syntax.ts";

/** Reads the `plugin.toon` of a Tumult script plugin. */
export function readPluginManifest(bytes: Uint8Array): Plugin {
  const manifest = new Field(parse(textOf(bytes), "TOON"));
  const actions = manifest.get("actions").items(MAX_STEPS);
  return {
    name: manifest.get("name").id(),
    actions: [...new Set(actions.map((action) => action.get("name").id()))],
  };
}
