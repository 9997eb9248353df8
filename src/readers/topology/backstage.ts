import { indexBy } from "../../base/collections.ts";
import type { SourceContent } from "../../model/topology.ts";
import type { Field } from "../../parse/field.ts";
import { describeObject, isOfGroup, optionalName } from "../shared/kubernetes.ts";
import {
  type Collector,
  type ImportContext,
  type TopologyFile,
  type TopologyFormat,
  yamlOrJsonDocuments,
} from "./format.ts";

const SIGNATURE = /^(?:- |[ \t{]{0,8})["']?apiVersion["']?: *["']?backstage\.io\/|"apiVersion": ?"backstage\.io\//m;

export const backstage: TopologyFormat = {
  description: "a Backstage catalog",
  recognises: (text) => SIGNATURE.test(text),
  collector: (context) => new BackstageCatalog(context),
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
  readonly where: string;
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
  readonly #paths = new Set<string>();
  readonly #warnings: string[];
  readonly #follow: ImportContext["follow"];

  constructor({ warnings, follow }: ImportContext) {
    this.#warnings = warnings;
    this.#follow = follow;
  }

  add(text: string, { path, named }: TopologyFile): void {
    if (this.#paths.has(path)) return;
    this.#paths.add(path);
    if (!named && /\$\{\{|\{%/.test(text)) this.#warnings.push(`${path}: passed over, as it is a template.`);
    else for (const entity of yamlOrJsonDocuments(text)) this.#addEntity(entity, path);
  }

  #addEntity(entity: Field, where: string): void {
    if (!isOfGroup(entity, "backstage.io")) return;
    const kind = entity.get("kind").text().toLowerCase();
    if (kind === "location") this.#addLocation(entity.get("spec"), where);
    if (!KINDS.includes(kind))
      this.#warnings.push(`${where}: ${describeObject(entity)} is of no known kind, and is left out.`);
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
      where,
      isLibrary: spec.get("type").value === "library",
      owner: optionalName(spec.get("owner"))?.replace(/^(?:group:|user:)?(?:default\/)?/i, ""),
      aliases: clusterName && /^[\w.-]+$/.test(clusterName) ? [clusterName] : [],
      needs: [...references("dependsOn"), ...references("consumesApis", "api")],
      neededBy: references("dependencyOf"),
      provides: references("providesApis", "api"),
    });
  }

  #addLocation(spec: Field, where: string): void {
    for (const target of [spec.get("target"), ...spec.get("targets").items()]) {
      if (target.optional) this.#follow(target.text(), where, (text, path) => this.add(text, { path, named: false }));
    }
  }

  content(): Partial<SourceContent> {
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
    const twins = resourcesNamedAsComponents(running);
    // A name that several namespaces or both kinds use stands for several services.
    const nameOf = (reference: Reference): string => {
      const { name, namespace } = reference;
      const own = twins.has(keyOf(reference)) ? `${name}-resource` : name;
      const isShared = shared.has(name) || (namespaces.get(name) ?? namespace) !== namespace;
      return namespace !== "default" && isShared ? `${own}.${namespace}` : own;
    };
    const providers = indexBy(running, ({ provides }) => provides.map(keyOf));
    const resolve = (reference: Reference): string[] => {
      const isService = ["component", "resource", "api"].includes(reference.kind ?? "component");
      if (!isService || libraries.has(keyOf(reference))) return [];
      return (providers.get(keyOf(reference)) ?? [reference]).map(nameOf);
    };

    const discovered = running.flatMap((entity) => {
      const { where, owner, namespace } = entity;
      const name = nameOf(entity);
      const keepsName = name !== entity.name && !twins.has(keyOf(entity));
      const aliases = keepsName ? [...entity.aliases, `${namespace}/${entity.name}`] : entity.aliases;
      const needs = entity.needs.flatMap((reference) => {
        const via = reference.kind === "api" ? `Backstage API ${reference.name}` : "Backstage dependsOn";
        return resolve(reference).map((needed) => ({ name: needed, via }));
      });
      const needsThis = [{ name, via: "Backstage dependencyOf" }];
      const dependents = entity.neededBy.filter((other) => resolve(other).length > 0);
      for (const other of dependents.filter((one) => !defined.has(`${one.namespace}/${one.name}`))) {
        this.#warnings.push(
          `${where}: "${name}" is a dependency of "${other.name}", which the catalog does not define. It is added as a service.`,
        );
      }
      return [
        { name, owner, aliases, where, needs },
        ...dependents.map((other) => ({ name: nameOf(other), aliases: [], where, needs: needsThis })),
      ];
    });
    return { discovered };
  }
}

/** The keys of resources, such as the database `orders` of the component `orders`. */
function resourcesNamedAsComponents(entities: readonly Entity[]): Set<string> {
  const components = entities.filter(({ kind }) => kind === "component");
  const taken = new Set(components.map((component) => keyOf({ ...component, kind: "resource" })));
  const ownResources = components.flatMap(({ name, needs }) => needs.filter((needed) => needed.name === name));
  return new Set([...entities, ...ownResources].map(keyOf).filter((key) => taken.has(key)));
}

function keyOf({ kind = "component", namespace, name }: Reference): string {
  return `${kind}:${namespace}/${name}`;
}

function referenceOf(field: Field, ownNamespace: string, assumed: string | undefined): Reference {
  const [, kind = assumed, namespace = ownNamespace, name = ""] =
    REFERENCE.exec(field.name().trim().toLowerCase()) ?? field.refuse("must have the form [kind:][namespace/]name");
  return { kind, namespace, name };
}
