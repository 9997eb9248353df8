import { readFile } from "node:fs/promises";
import { builtFile } from "../base/built.ts";
import type { Workspace } from "../tools/workspace.ts";
import { apiRoutes } from "./explorer-api.ts";
import type { Route } from "./http.ts";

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

/** The page comes first. Its files hold no data, so they are open; all that it asks lies under /api/. */
export function explorerRoutes(workspace: Workspace): Route[] {
  return [...FILES.map(fileRoute), ...apiRoutes(workspace)].map(withPolicy);
}

function fileRoute([path, name, type]: (typeof FILES)[number]): Route {
  return {
    method: "GET",
    path,
    open: true,
    async handle(_request, response) {
      const content = await readFile(builtFile(`web/${name}`));
      response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(content);
    },
  };
}

function withPolicy(route: Route): Route {
  return {
    ...route,
    handle(request, response, ...rest) {
      response.setHeader("content-security-policy", POLICY);
      response.setHeader("cross-origin-resource-policy", "same-origin");
      response.setHeader("referrer-policy", "same-origin");
      response.setHeader("cache-control", "no-store");
      return route.handle(request, response, ...rest);
    },
  };
}
