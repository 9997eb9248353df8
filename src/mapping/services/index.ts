export { serviceName } from "./address.ts";
