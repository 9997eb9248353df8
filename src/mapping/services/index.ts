export { serviceName } from "./address.ts";
export { servicesOfTags } from "./arguments.ts";
export { serviceOfPod, servicesOfSelector, workloadOfPod } from "./kubernetes.ts";
