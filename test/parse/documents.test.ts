import { expect, it } from "vitest";
import { meshFault, read, yaml } from "../readers/samples.ts";

const head = yaml(meshFault());

it("passes over a README that quotes a manifest", () => {
  expect(read(`# Drills\n\nApply this:\n\n\`\`\`yaml\n${head}\`\`\`\n`).unrecognised).toBe(true);
});
