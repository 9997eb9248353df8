import { readFile } from "node:fs/promises";
import { builtFile } from "../../base/built.ts";
import type { Workspace } from "../../tools/workspace.ts";
import type { Middleware, Route } from "../http/route.ts";
import { apiRoutes } from "./api.ts";

const FILES = [
  ["/", "index.html", "text/html"],
  ["/explorer.js", "explorer.js", "text/javascript"],
  ["/explorer.css", "explorer.css", "text/css"],
  ["/icon.svg", "icon.svg", "image/svg+xml"],
  ["/licenses.txt", "licenses.txt", "text/plain"],
] as const;

/** Trusted types turn any attempt to write a string into the page as HTML into an error. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const securityHeaders: Middleware = (c, next) => {
  c.header("content-security-policy", POLICY);
  c.header("cross-origin-resource-policy", "same-origin");
  c.header("referrer-policy", "same-origin");
  c.header("cache-control", "no-store");
  return next();
};

/** The page's files hold no data, so they are open. All that it asks lies under /api/. */
export function explorerRoutes(workspace: Workspace, allowWrite = false): Route[] {
  const routes = [...FILES.map(fileRoute), ...apiRoutes(workspace, allowWrite)];
  return routes.map((route) => ({ ...route, middleware: [securityHeaders, ...(route.middleware ?? [])] }));
}

function fileRoute([path, name, type]: (typeof FILES)[number]): Route {
  const headers = { "content-type": `${type}; charset=utf-8` };
  const handle: Route["handle"] = async (c) => c.body(await readFile(builtFile(`web/${name}`), "utf8"), 200, headers);
  return { method: "GET", path, open: true, handle };
}
