import type { JsonObject } from "../../base/json.ts";
import { isObject } from "../../base/json.ts";
import { compareText } from "../../base/text.ts";
import type { ServiceRef } from "../../model/run.ts";
import { serviceCalled } from "./address.ts";
import { serviceOfPod, servicesOfSelector } from "./kubernetes.ts";
import { namespaceIn, servicesOfTags, textsOf } from "./values.ts";

/** What our readers make of the targets of Litmus, Chaos Mesh, FIS and Krkn. In each, the most telling part decides. */
export function servicesOfSelections(input: JsonObject): ServiceRef[] | undefined {
  if (!Array.isArray(input.selections)) return undefined;
  return (input.selections.filter(isObject) as JsonObject[]).flatMap((selection) => {
    const namespace = namespaceIn(selection);
    const ways = [
      servicesOfSelector(textsOf(selection.labels).join(), namespace),
      textsOf(selection.names).flatMap((name) => serviceCalled(name, "name", namespace)),
      servicesOfTags(selection.tags),
      textsOf(selection.pods).flatMap((pod) => serviceOfPod(pod, namespace)),
    ];
    return (ways.find((services) => services.length > 0) ?? []).sort((a, b) => compareText(a.name, b.name));
  });
}
