import { basename, dirname } from "node:path";
import { ChaosGraphError } from "../../base/errors.ts";
import { COMPOSE_LINKS, composeReason, type Need, type SourceContent } from "../../model/topology.ts";
import type { Field } from "../../parse/field.ts";
import { MAX_DEPTH } from "../../parse/limits.ts";
import { REPLACEMENT } from "../../parse/yaml.ts";
import { isComposeVersion1 } from "./compose-version-1.ts";
import {
  type Collector,
  type ImportContext,
  type TopologyFile,
  type TopologyFormat,
  yamlOrJsonDocuments,
} from "./format.ts";

const FILE_NAME = /compose[^/\\]*\.(?:ya?ml|json)$/i;
const TOP_KEY = /^["']?services["']?:[ \t]*(?:[#&{!].*)?$|^include:[ \t]*$|"services"\s*:\s*\{/m;
// CI and Helm files have `services` or `include` too, but not these below them.
const SERVICE_KEY =
  /\b(?:image|build|depends_on|extends|container_name|environment|ports)["']?:|compose[\w.-]{0,99}\.ya?ml/;

export const compose: TopologyFormat = {
  description: "a Docker Compose file",
  recognises: (text, file) =>
    TOP_KEY.test(text)
      ? file?.named || FILE_NAME.test(file?.path ?? "") || SERVICE_KEY.test(text)
      : isComposeVersion1(text),
  // `compose.yaml` goes before its overlays, which have longer names.
  order: ({ path }) => basename(path).length,
  collector: (context) => new ComposeProject(context),
};

const PLAIN_NAME = /^\w[\w.-]*$/;
const NAMING_KEYS = ["container_name", "hostname"];

interface ComposeService {
  readonly where: string;
  /** The folder of its project. */
  readonly folder: string;
  /** The names under each key that we read. Nothing else in a service, `environment` least of all, is looked at. */
  readonly names: Map<string, string[]>;
}

/** The files of a Compose project, each laid over those before it. */
class ComposeProject implements Collector {
  readonly #services = new Map<string, ComposeService>();
  /** The `name` that a project's files give it, by folder. */
  readonly #projects = new Map<string, string>();
  readonly #included = new Set<string>();
  /** The folders of version 1 projects, whose containers have underscores in their names. */
  readonly #version1 = new Set<string>();
  readonly #warnings: string[];
  readonly #follow: ImportContext["follow"];
  /** Compose takes the files that it is given for one project, which lives where the first does. */
  #folder: string | undefined;

  constructor({ warnings, follow }: ImportContext) {
    this.#warnings = warnings;
    this.#follow = follow;
  }

  add(text: string, { path, named }: TopologyFile): void {
    if (named) this.#folder ??= dirname(path);
    else if (!FILE_NAME.test(path) || this.#included.has(path)) return;
    const folder = this.#folder ?? dirname(path);
    const isVersion1 = !TOP_KEY.test(text);
    if (isVersion1) this.#version1.add(folder);
    for (const file of yamlOrJsonDocuments(text)) {
      if (isVersion1) this.#merge(file, path, folder);
      else this.#addFile(file, path, folder);
      if (!isVersion1 && file.get("name").optional) this.#projects.set(folder, textOf(file.get("name")));
    }
  }

  /** What a file includes joins its project, and goes under the file's own services. */
  #addFile(file: Field, path: string, folder: string): void {
    for (const target of untagged(file.get("include")).items().flatMap(includedPaths)) {
      this.#follow(target, path, (text, included) => {
        if (this.#included.has(included)) return;
        this.#included.add(included);
        for (const document of yamlOrJsonDocuments(text)) this.#addFile(document, included, folder);
      });
    }
    this.#merge(file.get("services"), path, folder);
  }

  #merge(services: Field, path: string, folder: string): void {
    if (services.has(REPLACEMENT)) {
      for (const [name, known] of this.#services) if (known.folder === folder) this.#services.delete(name);
    }
    for (const [name, given] of untagged(services).entries()) {
      if (!PLAIN_NAME.test(name) || name.length > 253) {
        services.refuse("has a key that is no service name. Use letters, digits, dots, _ and -");
      }
      const service = untagged(given);
      if (service !== given) this.#services.delete(name);
      if (service !== given && !service.optional) continue;
      const known = this.#services.get(name) ?? { where: path, folder, names: new Map() };
      this.#services.set(name, known);
      for (const key of [...COMPOSE_LINKS, ...NAMING_KEYS, "networks", "extends"]) {
        if (service.has(key)) overlay(known.names, key, service.get(key));
      }
      if (service.get("extends").has("file")) {
        this.#warnings.push(`${path}: "${name}" extends another file, whose dependencies it is not given.`);
      }
    }
  }

  content(): Partial<SourceContent> {
    const discovered = [...this.#services].map(([name, { where, folder, names }]) => {
      const project = (this.#projects.get(folder) ?? basename(folder).replace(/[^\w-]/g, "")).toLowerCase();
      const usual = [project, name, 1].join(this.#version1.has(folder) ? "_" : "-");
      const container = names.get("container_name") ?? (project ? [usual] : []);
      const aliases = [...container, ...(names.get("hostname") ?? []), ...(names.get("networks") ?? [])];
      return { name, where, needs: this.#dependencies(name), aliases: aliases.filter(isPlain), compose: true as const };
    });
    return { discovered };
  }

  #dependencies(name: string): Need[] {
    const extended = new Set([name]);
    for (const one of extended) {
      for (const base of this.#services.get(one)?.names.get("extends") ?? []) extended.add(base);
      if (extended.size > MAX_DEPTH) {
        throw new ChaosGraphError(`"${name}": extends is nested more than ${MAX_DEPTH} levels deep. Shorten the chain`);
      }
    }
    const all = [...extended].flatMap((one) =>
      COMPOSE_LINKS.flatMap((key) =>
        (this.#services.get(one)?.names.get(key) ?? []).map((needed) => ({ name: needed, via: composeReason(key) })),
      ),
    );
    const plain = all.filter((need) => isPlain(need.name));
    if (plain.length < all.length) this.#warnings.push(`A dependency of "${name}" is no plain name, and is left out.`);
    return plain;
  }
}

function includedPaths(entry: Field): string[] {
  const paths = entry.has("path") ? entry.get("path") : entry;
  return (Array.isArray(paths.value) ? paths.list() : [paths]).map(textOf);
}

function isPlain(name: string): boolean {
  return PLAIN_NAME.test(name);
}

/** `${NAME:-db}` is `db` unless someone says otherwise. */
function textOf(field: Field): string {
  return field.name().replace(/\$\{\w+:?-([\w./:-]*)\}/g, "$1");
}

function untagged(field: Field): Field {
  return field.has(REPLACEMENT) ? field.get(REPLACEMENT) : field;
}

function overlay(names: Map<string, string[]>, key: string, given: Field): void {
  const value = untagged(given);
  const isMerged = value === given && ["depends_on", "links", "volumes_from", "networks"].includes(key);
  const removed = (name: string): boolean =>
    value.has(name) && value.get(name).has(REPLACEMENT) && !value.get(name).get(REPLACEMENT).optional;
  const all = [...((isMerged && names.get(key)) || []), ...namesIn(key, value)].filter((name) => !removed(name));
  if (value.optional || all.length > 0) names.set(key, all);
  else names.delete(key);
}

function namesIn(key: string, value: Field): string[] {
  if (!value.optional) return [];
  const isList = Array.isArray(value.value);
  switch (key) {
    case "depends_on":
      return isList ? value.list().map(textOf) : Object.keys(value.object());
    case "links":
    case "volumes_from":
      return value.list().flatMap((link) => /^(?!container:)(?:service:)?([^:]+)/.exec(textOf(link))?.[1] ?? []);
    case "networks":
      return isList ? [] : value.entries().flatMap(([, network]) => namesIn("aliases", network.get("aliases")));
    case "net":
      return /^container:(.+)/.exec(textOf(value))?.slice(1) ?? [];
    case "aliases":
      return isList ? value.list().map(textOf) : [];
    case "extends":
      return value.has("file") ? [] : [textOf(value.has("service") ? value.get("service") : value)];
    default:
      return NAMING_KEYS.includes(key) ? [textOf(value)] : (/^service:(.+)/.exec(textOf(value))?.slice(1) ?? []);
  }
}
