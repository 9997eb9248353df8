import { indexBy } from "../../base/collections.ts";
import type { Field } from "../../parse/field.ts";
import { describeObject, isOfGroup, optionalName } from "../shared/kubernetes.ts";
import type { Declarations } from "./declarations.ts";
import { type Collector, type TopologyFile, type TopologySource, yamlOrJsonDocuments } from "./source.ts";

const SIGNATURE = /^(?:- |[ \t{]{0,8})["']?apiVersion["']?: *["']?backstage\.io\/|"apiVersion": ?"backstage\.io\//m;

export const backstage: TopologySource = {
  description: "a Backstage catalog",
  recognises: (text) => SIGNATURE.test(text),
  collector: (warnings) => new BackstageCatalog(warnings),
};

const KINDS = ["component", "resource", "api", "system", "domain", "group", "user", "location", "template"];
const REFERENCE = /^(?:([a-z]+):)?(?:([\w-]+)\/)?(\w[\w.-]*)$/i;

/** Names an entity. In lower case, as Backstage compares them. */
interface Reference {
  readonly kind?: string;
  readonly namespace: string;
  readonly name: string;
}

interface Entity extends Reference {
  readonly place: string;
  readonly isLibrary: boolean;
  readonly owner?: string;
  readonly aliases: readonly string[];
  readonly needs: readonly Reference[];
  readonly neededBy: readonly Reference[];
  readonly provides: readonly Reference[];
}

/** The components and resources of a catalog, whose references lead across its files. */
class BackstageCatalog implements Collector {
  readonly #entities: Entity[] = [];
  readonly #warnings: string[];

  constructor(warnings: string[]) {
    this.#warnings = warnings;
  }

  add(text: string, { path, named }: TopologyFile): void {
    if (!named && /\$\{\{|\{%/.test(text)) this.#warnings.push(`${path}: passed over, as it is a template.`);
    else for (const entity of yamlOrJsonDocuments(text)) this.#addEntity(entity, path);
  }

  #addEntity(entity: Field, place: string): void {
    if (!isOfGroup(entity, "backstage.io")) return;
    const kind = entity.get("kind").text().toLowerCase();
    if (kind === "location") this.#warnings.push(`${place}: a Location is not followed. Import its files too.`);
    if (!KINDS.includes(kind))
      this.#warnings.push(`${place}: ${describeObject(entity)} is of no known kind, and is left out.`);
    if (kind !== "component" && kind !== "resource") return;
    const [metadata, spec] = [entity.get("metadata"), entity.get("spec")];
    const namespace = optionalName(metadata.get("namespace"))?.toLowerCase() ?? "default";
    const references = (key: string, assumed?: string): Reference[] =>
      spec
        .get(key)
        .items()
        .map((field) => referenceOf(field, namespace, assumed));
    const clusterName = optionalName(metadata.get("annotations").get("backstage.io/kubernetes-id"));
    this.#entities.push({
      ...referenceOf(metadata.get("name"), namespace, kind),
      place,
      isLibrary: spec.get("type").value === "library",
      owner: optionalName(spec.get("owner"))?.replace(/^(?:group:|user:)?(?:default\/)?/i, ""),
      aliases: clusterName && /^[\w.-]+$/.test(clusterName) ? [clusterName] : [],
      needs: [...references("dependsOn"), ...references("consumesApis", "api")],
      neededBy: references("dependencyOf"),
      provides: references("providesApis", "api"),
    });
  }

  declarations(): Declarations {
    const running = this.#entities.filter(({ isLibrary }) => !isLibrary);
    const libraries = new Set(this.#entities.filter(({ isLibrary }) => isLibrary).map(keyOf));
    const defined = new Set(running.map(({ namespace, name }) => `${namespace}/${name}`));
    const names = new Set(running.map(({ name }) => name));
    const outside = running
      .flatMap(({ needs, neededBy }) => [...needs, ...neededBy])
      .filter(({ name }) => !names.has(name));
    const known = [...running, ...outside];
    const namespaces = new Map(known.map(({ name, namespace }) => [name, namespace]));
    const shared = new Set(
      known.filter(({ name, namespace }) => namespaces.get(name) !== namespace).map(({ name }) => name),
    );
    // A name that several namespaces use stands for several services.
    const nameOf = ({ name, namespace }: Reference): string =>
      namespace !== "default" && (shared.has(name) || (namespaces.get(name) ?? namespace) !== namespace)
        ? `${name}.${namespace}`
        : name;
    const providers = indexBy(running, ({ provides }) => provides.map(keyOf));
    const resolve = (reference: Reference): string[] => {
      const isService = ["component", "resource", "api"].includes(reference.kind ?? "component");
      if (!isService || libraries.has(keyOf(reference))) return [];
      return (providers.get(keyOf(reference)) ?? [reference]).map(nameOf);
    };

    const services = running.flatMap((entity) => {
      const { place, owner, namespace } = entity;
      const name = nameOf(entity);
      const aliases = name === entity.name ? entity.aliases : [...entity.aliases, `${namespace}/${entity.name}`];
      const dependents = entity.neededBy.filter((other) => resolve(other).length > 0);
      for (const other of dependents.filter((one) => !defined.has(`${one.namespace}/${one.name}`))) {
        this.#warnings.push(
          `${place}: "${name}" is a dependency of "${other.name}", which the catalog does not define. It is added as a service.`,
        );
      }
      return [
        { name, owner, aliases, place, depends_on: entity.needs.flatMap(resolve) },
        ...dependents.map((other) => ({ name: nameOf(other), aliases: [], place, depends_on: [name] })),
      ];
    });
    return { services };
  }
}

function keyOf({ kind = "component", namespace, name }: Reference): string {
  return `${kind}:${namespace}/${name}`;
}

function referenceOf(field: Field, ownNamespace: string, assumed: string | undefined): Reference {
  const [, kind = assumed, namespace = ownNamespace, name = ""] =
    REFERENCE.exec(field.name().trim().toLowerCase()) ?? field.refuse("must have the form [kind:][namespace/]name");
  return { kind, namespace, name };
}
