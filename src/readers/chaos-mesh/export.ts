import { derived } from "../../base/cache.ts";
import { append } from "../../base/collections.ts";
import type { Field } from "../../parse/field.ts";
import { isOfGroup, textAt } from "../shared/kubernetes.ts";

export const WORKFLOW_EXPORT = "`kubectl get workflows.chaos-mesh.org,workflownodes.chaos-mesh.org,events -A -o json`";

/** The Workflows of one file, joined by name with their nodes, and those with their faults and events. */
export class MeshExport {
  readonly #workflows = new Map<string, Field>();
  readonly #nodes = new Map<string, Field[]>();
  /** By the stem of the names that a node gives to what it creates. */
  readonly #nodesByStem = new Map<string, Field>();
  readonly #traces = new Map<Field, Field[]>();

  private constructor(file: readonly Field[]) {
    for (const object of file.filter((document) => isOfGroup(document, "chaos-mesh.org"))) {
      const kind = textAt(object, "kind");
      if (kind === "Workflow") this.#workflows.set(keyOf(object, textAt(object, "metadata", "name")), object);
      if (kind !== "WorkflowNode") continue;
      append(this.#nodes, workflowKeyOf(object), object);
      this.#nodesByStem.set(keyOf(object, `${textAt(object, "metadata", "name")}-`.slice(0, LONGEST_STEM)), object);
    }
    for (const object of this.#nodes.size > 0 ? file : []) {
      const node = this.#creatorOf(object);
      if (node) append(this.#traces, node, object);
    }
  }

  /** Each file is joined once, however many objects it holds. */
  static readonly of = derived((file: readonly Field[]) => new MeshExport(file));

  nodesOf(workflow: Field): readonly Field[] {
    return this.#nodes.get(keyOf(workflow, textAt(workflow, "metadata", "name"))) ?? [];
  }

  /** The objects that a node created, and the events about them. */
  tracesOf(node: Field): readonly Field[] {
    return this.#traces.get(node) ?? [];
  }

  /** A fault of a Workflow that is still running is a run by itself, since its object will be gone by the end. */
  isPartOfWorkflow(object: Field): boolean {
    const kind = textAt(object, "kind");
    if (kind === "Event") return this.#workflows.size > 0;
    if (kind === "WorkflowNode") return this.#workflows.has(workflowKeyOf(object));
    const node = this.#creatorOf(object);
    const workflow = node && this.#workflows.get(workflowKeyOf(node));
    return workflow !== undefined && this.hasEnded(workflow);
  }

  hasEnded(workflow: Field): boolean {
    const entry = textAt(workflow, "status", "entryNode");
    return (
      textAt(workflow, "status", "endTime") !== "" ||
      isOver(workflow) ||
      this.nodesOf(workflow).some((node) => textAt(node, "metadata", "name") === entry && isOver(node))
    );
  }

  /** A node's fault has one random suffix, and the fault of a node's Schedule has two. */
  #creatorOf(object: Field): Field | undefined {
    const isEvent = textAt(object, "kind") === "Event";
    const subject = isEvent ? subjectOf(object) : object;
    if (!isOfGroup(subject, "chaos-mesh.org") || textAt(subject, "kind").startsWith("Workflow")) return undefined;
    const name = isEvent ? textAt(subject, "name") : textAt(object, "metadata", "name");
    const parent = `${textAt(object, "metadata", "labels", "chaos-mesh.org/controlled-by")}-`.slice(0, LONGEST_STEM);
    const stems = [parent, name.slice(0, -5), name.slice(0, -11)];
    return stems.map((stem) => this.#nodesByStem.get(keyOf(object, stem))).find(Boolean);
  }
}

/** Kubernetes cuts a stem to this length, so that a generated name fits in a label. */
const LONGEST_STEM = 58;

function keyOf(object: Field, name: string): string {
  return `${textAt(object, "metadata", "namespace")}/${name}`;
}

function workflowKeyOf(node: Field): string {
  const label = textAt(node, "metadata", "labels", "chaos-mesh.org/workflow");
  return keyOf(node, textAt(node, "spec", "workflowName") || label);
}

/** What an event is about, in either API. Any other document stands for itself. */
export function subjectOf(document: Field): Field {
  const key = ["involvedObject", "regarding"].find((name) => document.has(name));
  return key && textAt(document, "kind") === "Event" ? document.get(key) : document;
}

/** The condition of this type, if it is true. */
export function conditionOf(object: Field, type: string): Field | undefined {
  const conditions = object.get("status").get("conditions").items();
  return conditions.find((one) => one.get("type").value === type && /^true$/i.test(one.get("status").plain));
}

function isOver(node: Field): boolean {
  return ["Accomplished", "DeadlineExceed", "Aborted"].some((type) => conditionOf(node, type));
}
