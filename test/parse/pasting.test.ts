import { expect, it } from "vitest";
import { json } from "../readers/documents.ts";
import { meshFault, read, record, yaml } from "../readers/samples.ts";

const head = yaml(meshFault());

it.each([
  ["Markdown fence", `\`\`\`yaml\n${head}\`\`\`\n`],
  ["comment", `// from Tuesday\n${json(record())}`],
  ["colour codes", head.replace(/^.+$/gm, "\u001b[32m$&\u001b[0m")],
  ["no-break spaces", head.replaceAll(": ", ":\u00a0")],
])("names what pasting left behind: %s", (cause, content) => {
  expect(read(content).refused).toEqual([expect.stringContaining(cause)]);
});
