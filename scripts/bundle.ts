import "./bundle-command.ts";
import "./bundle-web.ts";
