import { execFileSync } from "node:child_process";

/** Tests run the built command, so it must match the source. */
export default function build() {
  execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });
}
