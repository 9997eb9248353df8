import { derived } from "../../base/cache.ts";
import { append, compact } from "../../base/collections.ts";
import { isObject } from "../../base/json.ts";
import type { Field } from "../../parse/field.ts";
import { MAX_STEPS } from "../../parse/limits.ts";
import { secretsIn } from "../../redact/known-secrets.ts";
import { isSecretName } from "../../redact/patterns.ts";
import { Redactor } from "../../redact/redactor.ts";
import { generatedFrom, isOfGroup, labelsOf, namespaceOf, optionalName, type Selection } from "../shared/kubernetes.ts";

/** What an engine knows about the run that a result now holds. */
export interface EngineRun {
  readonly spec: Field;
  /** The name without its random ending, where Kubernetes generated it. */
  readonly family?: string;
  readonly created?: bigint;
  readonly ended?: bigint;
  readonly checksHealth: boolean;
}

/** The engines and results of one file, joined by name. */
export class LitmusExport {
  readonly #engines = new Map<string, Field[]>();
  readonly #enginesWithResults = new Set<string>();

  private constructor(file: readonly Field[]) {
    for (const object of file.filter((document) => isOfGroup(document, "litmuschaos.io"))) {
      const key = keyOf(object);
      if (object.object().kind === "ChaosResult") this.#enginesWithResults.add(key);
      if (object.object().kind === "ChaosEngine") append(this.#engines, key, object);
    }
  }

  /** Each file is joined once, however many results it holds. */
  static readonly of = derived((file: readonly Field[]) => new LitmusExport(file));

  static engineName(result: Field): string | undefined {
    return optionalName(result.get("spec").get("engine")) ?? optionalName(result.get("spec").get("engineName"));
  }

  hasResultOf(engine: Field): boolean {
    return this.#enginesWithResults.has(keyOf(engine));
  }

  /** Undefined if the engine is absent, or has been recreated or restarted since: it then speaks of another run. */
  engineRunOf(result: Field, experiment: string): EngineRun | undefined {
    const labels = result.get("metadata").get("labels");
    const [uid, job] = [labels.get("chaosUID").plain, labels.get("job-name").plain];
    for (const engine of this.#engines.get(keyOf(result)) ?? []) {
      const [metadata, spec] = [engine.get("metadata"), engine.get("spec")];
      if (uid && (metadata.get("uid").plain || uid) !== uid) continue;
      const entries = engine.get("status").get("experiments").items(MAX_STEPS);
      const entry = entries.find((one) => one.get("name").value === experiment);
      if (!entry || /running|waiting/i.test(entry.get("status").plain)) continue;
      if (job && !(entry.get("experimentPod").plain || job).startsWith(job.slice(0, 58))) continue;
      return {
        spec,
        family: generatedFrom(engine),
        created: metadata.get("creationTimestamp").optional?.time(),
        ended: entry.get("lastUpdateTime").optional?.time(),
        // Its default has changed between releases, so only an engine that asks for it is believed.
        checksHealth: spec.get("defaultHealthCheck").plain === "true",
      };
    }
    return undefined;
  }

  /** Knows the secrets in the result's engine, since a probe's message can repeat them. */
  redactorFor(result: Field): Redactor {
    const spec = this.#engines.get(keyOf(result))?.at(-1)?.object().spec;
    return new Redactor([...secretsIn(spec), ...secretVariables(spec)]);
  }
}

/** Never throws, so that one malformed object does not cost the others. */
function keyOf(object: Field): string {
  const { kind, metadata, spec } = object.object();
  const part = (of: unknown, key: string): string => (isObject(of) && typeof of[key] === "string" ? of[key] : "");
  const name = kind === "ChaosEngine" ? part(metadata, "name") : part(spec, "engine") || part(spec, "engineName");
  return `${part(metadata, "namespace")}/${name}`;
}

function secretVariables(value: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const { name, value: text } = value as Record<string, unknown>;
  if (typeof name === "string" && typeof text === "string") return isSecretName(name) ? [text] : [];
  return Object.values(value).flatMap(secretVariables);
}

const MACHINE_FAULT = /^(?:node|kubelet|docker-service|ec2|ebs|aws|gcp|azure|vm)-/;

/** What the engine aimed at, and failing that, what the result says was hit. Nodes and machines are no services. */
export function selectionsOf(result: Field, experiment: string, engineRun: EngineRun | undefined): Selection[] {
  const targets = result.get("status").get("history").get("targets").items();
  const hit = (kinds: RegExp): string[] => {
    const chosen = targets.filter((target) => kinds.test(optionalName(target.get("kind")) ?? ""));
    return [...new Set(chosen.flatMap((target) => optionalName(target.get("name")) ?? []))].slice(-20);
  };
  const [names, pods] = [hit(/^(?:deployment(?:config)?|statefulset|daemonset|rollout)s?$/i), hit(/^pods?$/i)];
  if (!engineRun) return [{ names, pods }];
  // An engine for a node's fault often names an application too, but only as the one to watch.
  if ((MACHINE_FAULT.test(experiment) || hit(/./).length > 0) && names.length + pods.length === 0) return [];

  const listed = (entry: Field): string[] => optionalName(entry.get("names"))?.split(/ *, */) ?? [];
  const selectors = engineRun.spec.get("selectors");
  const selected = [
    ...selectors
      .get("workloads")
      .items(MAX_STEPS)
      .map((one) => ({
        namespace: optionalName(one.get("namespace")),
        labels: labelsOf(one.get("labels")),
        names: listed(one),
      })),
    ...selectors
      .get("pods")
      .items(MAX_STEPS)
      .map((one) => ({ namespace: optionalName(one.get("namespace")), pods: listed(one) })),
  ];
  if (selected.length > 0) return selected.map(compact);
  const app = engineRun.spec.get("appinfo");
  const namespace = optionalName(app.get("appns")) ?? namespaceOf(result);
  return [compact({ namespace, labels: labelsOf(app.get("applabel")), names, pods })];
}
