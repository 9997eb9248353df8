import { indexBy } from "../base/collections.ts";
import { compareText } from "../base/text.ts";
import { categoryOf } from "../mapping/category.ts";
import { nameOf } from "../model/graph.ts";
import type { InstalledPlugins } from "../model/plugins.ts";
import type { Category } from "../model/run.ts";
import type { Graph } from "../view/graph.ts";
import type { ScopedRuns } from "./scope.ts";
import { type Action, actionOf, catalogOf } from "./untested-actions.ts";

/** How well a team knows a plugin, best first. */
export const FAMILIARITIES = ["used on it", "used", "installed", "new"] as const;
export type Familiarity = (typeof FAMILIARITIES)[number];

export interface KnownAction extends Action {
  readonly familiarity: Familiarity;
}

interface Option extends KnownAction {
  readonly category: Category;
  /** What a service's name must hold for the action to make sense there, unless the plugin has been used on it. */
  readonly product: RegExp | undefined;
}

/** Actions for one product, and how services of that product tend to be named. */
const PRODUCTS: readonly (readonly [action: RegExp, service: RegExp])[] = [
  [/postgres/, /postgres|(?<![a-z])pg(?![a-z])/i],
  [/mysql/, /mysql|maria/i],
  [/redis|elasticache/, /redis|valkey/i],
  [/kafka|\.msk\b/, /kafka|broker/i],
  [/mongo/, /mongo/i],
  [/\.rds\b/, /(?<![a-z])(?:rds|aurora)/i],
  [/windows/, /windows/i],
];

/** Where actions of the user's own or of other tools do not decide it, these plugins ask least of a system. */
const PLAINEST = ["tumult-net", "tumult-containers", "tumult-network", "tumult-timewarp"];

/** The actions that could be recommended: those of the catalog, and those that the team's runs have applied. */
export class KnownActions {
  readonly #options: ReadonlyMap<Category, readonly Option[]>;
  readonly #graph: Graph;
  readonly #servicesOf = new Map<string, Set<string>>();

  constructor(scoped: ScopedRuns, installed: InstalledPlugins) {
    this.#graph = scoped.graph;
    const applied = new Map<string, Action & { category: Category }>();
    for (const injection of scoped.counted.flatMap(({ series }) => series.outline.injections)) {
      const used = injection.applied && actionOf(injection);
      if (!used) continue;
      const services = this.#servicesOf.get(used.plugin) ?? new Set();
      for (const { service } of injection.hits) services.add(service);
      this.#servicesOf.set(used.plugin, services);
      // An action that runs whatever it is given, such as a remote command, is no way to name a fault.
      const category = categoryOf(used.plugin, used.action);
      if (category === injection.category) applied.set(`${used.plugin}::${used.action}`, { ...used, category });
    }
    const plainness = ({ plugin }: Action): number => (PLAINEST.includes(plugin) ? PLAINEST.indexOf(plugin) : Infinity);
    const listed = [...catalogOf(installed).values()]
      .flatMap(({ name, actions }) =>
        actions.map((action) => ({ plugin: name, action, category: categoryOf(name, action) })),
      )
      .sort((a, b) => plainness(a) - plainness(b) || 0);
    const known = new Set(installed.plugins.map(({ name }) => name));
    const options = [...[...applied].sort(([a], [b]) => compareText(a, b)).map(([, action]) => action), ...listed].map(
      (action): Option => ({
        ...action,
        familiarity: this.#servicesOf.has(action.plugin) ? "used" : known.has(action.plugin) ? "installed" : "new",
        product: PRODUCTS.find(([name]) => name.test(action.plugin))?.[1],
      }),
    );
    this.#options = indexBy(options.sort(byFamiliarity), ({ category }) => [category]);
  }

  /** The most familiar action of a category that suits a service, if any does. */
  choose(service: string, category: Category): KnownAction | undefined {
    const options = this.#options.get(category) ?? [];
    const own = options.find(({ plugin }) => this.#servicesOf.get(plugin)?.has(service));
    const suited = options.filter(({ product }) => product?.test(nameOf(service)) ?? true);
    const isWorkload = this.#graph.nodes.get(service)?.attrs.workload !== undefined;
    const forKubernetes =
      isWorkload && suited[0]?.familiarity === "new"
        ? suited.find(({ plugin }) => plugin === "tumult-kubernetes")
        : undefined;
    const chosen = own ?? forKubernetes ?? suited[0];
    return (
      chosen && { plugin: chosen.plugin, action: chosen.action, familiarity: own ? "used on it" : chosen.familiarity }
    );
  }
}

function byFamiliarity(a: KnownAction, b: KnownAction): number {
  return FAMILIARITIES.indexOf(a.familiarity) - FAMILIARITIES.indexOf(b.familiarity);
}
