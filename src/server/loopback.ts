import type { IncomingHttpHeaders } from "node:http";
import { isIPv4 } from "node:net";

export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host.toLowerCase()) || (isIPv4(host) && host.startsWith("127."));
}

/**
 * Why a request must be refused, if it must. Any web page can make a browser call a loopback port: from its own
 * origin, or through a name of its own that resolves to 127.0.0.1.
 */
export function foreignRequest({ host = "", origin }: IncomingHttpHeaders): string | undefined {
  // Any port will do, since a tunnel may change it.
  if (!isLoopback(host.replace(/:\d+$/, ""))) return "The Host header must be localhost or a loopback address.";
  if (origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`) {
    return "The Origin header must be this server's own.";
  }
  return undefined;
}
