import type { ServiceRef } from "../../model/run.ts";
import { serviceCalled } from "../services/address.ts";
import { serviceOfPod, servicesOfSelector } from "../services/kubernetes.ts";
import { fault, type Program, runInside } from "./effects.ts";
import { flags, parseOptions } from "./options.ts";

const VALUED = flags(`-n --namespace -l --selector -c --container -o --output -f --filename -k --kustomize -p --patch -s
  --server --context --kubeconfig --cluster --user --token --as --as-group --grace-period --timeout --replicas
  --current-replicas --field-selector --type --for --image --target --profile --request-timeout --since --tail
  --sort-by --template --limits --requests --pod-selector --to-revision -v --certificate-authority`);

const POD = /^(?:po|pods?)$/;
const NODE = /^(?:no|nodes?)$/;
const WORKLOAD =
  /^(?:deploy|deployments?|sts|statefulsets?|ds|daemonsets?|rs|replicasets?|svc|services?|dc|deploymentconfigs?|rollouts?|ep|endpoints)(?:\.|$)/;
const READING_VERBS = /^(?:get|describe|logs|wait|top|port-forward|rollout status|rollout history)$/;
const OUTAGE_VERBS = /^(?:delete|scale|drain|cordon|taint|rollout restart)$/;

/** Takes `pod a b`, `pod/a deploy/b`, or names alone when the verb implies their type. */
function resources(operands: readonly string[], implied: string | undefined, namespace?: string): ServiceRef[] {
  const typeFirst = implied === undefined && !operands[0]?.includes("/");
  const type = (typeFirst ? operands[0] : implied) ?? "";
  return operands.slice(typeFirst ? 1 : 0).flatMap((operand) => {
    const [kind = "", name = ""] = operand.includes("/") ? operand.split("/") : [type, operand];
    // What follows the names in `label` and `taint` is not one: `zone=a`, `zone-`, `key:NoSchedule`.
    if (/[=:]|-$/.test(operand)) return [];
    if (POD.test(kind.toLowerCase())) return serviceOfPod(name, namespace);
    if (NODE.test(kind.toLowerCase())) return serviceCalled(name, "node");
    return WORKLOAD.test(kind.toLowerCase()) ? serviceCalled(name, "kubectl", namespace) : [];
  });
}

const kubectl: Program = (args, inspect) => {
  const options = parseOptions(args.includes("logs") ? args.filter((arg) => arg !== "-f") : args, VALUED);
  const verbLength = options.operands[0] === "rollout" || options.operands[0] === "set" ? 2 : 1;
  const verb = options.operands.slice(0, verbLength).join(" ");
  const operands = options.operands.slice(verbLength);
  const namespace = options.values("-n", "--namespace").at(-1);

  if (verb === "exec" || verb === "debug") {
    const command = options.rest.length > 0 ? options.rest : operands.slice(1);
    return runInside(resources(operands.slice(0, 1), "pod", namespace), inspect(command));
  }
  const implied = /^(?:drain|cordon|uncordon)$/.test(verb)
    ? "node"
    : /^(?:logs|port-forward)$/.test(verb)
      ? "pod"
      : undefined;
  const found = resources(operands, implied, namespace);
  const selectsNodes = NODE.test(implied ?? operands[0] ?? "");
  const selector = selectsNodes ? "" : options.values("-l", "--selector").join();
  const services = found.length > 0 ? found : servicesOfSelector(selector, namespace);

  if (READING_VERBS.test(verb)) return { effect: "read", services };
  const endsChaos = verb === "delete" && /^[a-z]*chaos(?:engines?)?(?:\/|$)/i.test(operands[0] ?? "");
  if (verb === "uncordon" || endsChaos) return { effect: "undo", services };
  if (verb === "rollout undo" || verb === "rollout resume") return { effect: "start", services };
  return fault(services, OUTAGE_VERBS.test(verb) ? "outage" : verb === "set resources" ? "resource" : undefined);
};

export const KUBERNETES_PROGRAMS: Readonly<Record<string, Program>> = { kubectl, oc: kubectl };
