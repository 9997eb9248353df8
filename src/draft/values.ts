import { sha256 } from "../base/digest.ts";
import { nameOf } from "../model/graph.ts";

// Names, selectors and URLs come from other people's files. A draft takes only those that no tool or shell would read
// as anything but a value. That leaves out `${…}`, `{{…}}`, quotes and `[redacted]`.

const NAME = /^\w[\w./-]{0,62}$/;
const NAMESPACE = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
const LABEL = /^\w[\w./-]{0,99}=\w[\w.-]{0,62}$/;
const HOST = /^\w[\w.-]{0,99}$/;
const ADDRESS = /^\w[\w.-]{0,99}:\d{1,5}$/;
const HTTP_URL = /^https?:\/\/\w[\w.-]*(?::\d{1,5})?(?:[/?][\w./~%=&?,:+-]*)?$/;
const LONGEST = 200;

export const isNamespace = (text: string): boolean => NAMESPACE.test(text);
export const isHost = (text: string): boolean => HOST.test(text);
export const isHostAndPort = (text: string): boolean => ADDRESS.test(text);

export function isPlainUrl(text: string): boolean {
  return text.length <= LONGEST && HTTP_URL.test(text) && URL.canParse(text);
}

/** Only `key=value` pairs, which every tool takes, and never none. */
export function isSelector(text: string): boolean {
  return text.length <= LONGEST && text.split(",").every((label) => LABEL.test(label));
}

/** A service's name as a draft spells it. */
export function plainName(service: string): string {
  return NAME.test(nameOf(service)) ? nameOf(service) : objectName(nameOf(service));
}

/** Litmus adds a suffix and its experiment's name, and the whole must fit the 63 characters of a label. */
const LONGEST_OBJECT_NAME = 36;

/** A name for a Kubernetes object or a file. Where it loses something of the text, a digest keeps it distinct. */
export function objectName(text: string): string {
  const slug = text.toLowerCase().replace(/[^a-z\d]+/g, "-");
  if (slug === text && isNamespace(slug) && slug.length <= LONGEST_OBJECT_NAME) return slug;
  const stem = slug.slice(0, LONGEST_OBJECT_NAME - 7).replace(/^-|-$/g, "");
  return `${stem || "x"}-${sha256(text).slice(0, 6)}`;
}
