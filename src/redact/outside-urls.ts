import { REDACTED } from "./removed.ts";

const URL_PARTS = /(https?:\/\/)([\w.-]+)(:\d+)?(\/[^\s"'\\?#|;<>),]*)?(\?[^\s"'\\#|;<>]*)?(#[^\s"'\\|;<>]*)?/g;
const INSIDE_HOST = /^[^.]*$|^[\d.]+$|\.(?:svc|local|localhost|internal|lan|consul)\.?$/;
/** Words, small numbers and sizes: all that the mapping reads in a request. */
const PLAIN_PIECE = /^(?:[a-z]*(?:[A-Z][a-z]{2,})*|[A-Z]{1,8}|k8s|v\d(?:alpha|beta))\d{0,2}$|^\d{1,6}[A-Za-z]{0,3}$/;
const POD_OR_INSTANCE = /^[a-z][a-z\d-]*-[a-z\d]{8,10}-[a-z\d]{5}$|^i-[\da-f]{8,17}$/;
/** A query to a monitoring system names the services that it watches, and so does the path of a Kubernetes object. */
const NAMES_SERVICES = /^(?:query|expr|match|labelSelector|fieldSelector)/;
const KUBERNETES_PATH = /^\/apis?\/.*\bnamespaces\//;

/** Webhooks and signed links carry their secret in the URL, so of an outside one only the host and plain words stay. */
export function trimOutsideUrls(text: string): string {
  if (!text.includes("://")) return text;
  return text.replace(URL_PARTS, (url, scheme: string, host: string, port = "", path = "", query = "") => {
    if (INSIDE_HOST.test(host)) return url;
    const keptPath = KUBERNETES_PATH.test(path) ? path : path.replace(/[^/]+/g, plainOrRedacted);
    const keptQuery = query.replace(/(?<=[?&])([^=&]*=)?([^&]+)/g, (pair: string, name = "", value = "") =>
      NAMES_SERVICES.test(name) ? pair : name + plainOrRedacted(value),
    );
    return scheme + host + port + keptPath + keptQuery;
  });
}

function plainOrRedacted(part: string): string {
  if (POD_OR_INSTANCE.test(part)) return part;
  const pieces = part.replace(/\$\{[^}]*\}?|\$\w*|\[redacted\]|%[\dA-F]{2}/g, "-").split(/[^A-Za-z\d]/);
  return pieces.every((piece) => piece.length <= 30 && PLAIN_PIECE.test(piece)) ? part : REDACTED;
}
