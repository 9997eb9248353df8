import "./bundle-command.ts";
import "./bundle-web.ts";
import "./run-record-schema.ts";
