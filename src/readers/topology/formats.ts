import { isTumultTopology } from "./tumult.ts";

export type TopologyFormat = "Backstage catalog" | "Docker Compose" | "topology";

const BACKSTAGE = /^(?:- |[ \t{]{0,8})["']?apiVersion["']?: *["']?backstage\.io\/|"apiVersion": ?"backstage\.io\//m;
const COMPOSE = /^["']?services["']?:[ \t]*(?:[#&{!].*)?$|^include:[ \t]*$|"services"\s*:\s*\{/m;
// CI and Helm files have `services` or `include` too, but not these below them.
const COMPOSE_SERVICE =
  /\b(?:image|build|depends_on|extends|container_name|environment|ports)["']?:|compose[\w.-]{0,99}\.ya?ml/;

/** Told from the text, so that a broken file is still known for what it is. With `expected`, a hint will do. */
export function topologyFormatOf(text: string, expected = false): TopologyFormat | undefined {
  if (BACKSTAGE.test(text)) return "Backstage catalog";
  if (COMPOSE.test(text) && (expected || COMPOSE_SERVICE.test(text))) return "Docker Compose";
  return isTumultTopology(text) ? "topology" : undefined;
}
