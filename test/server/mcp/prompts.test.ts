import { expect, it } from "vitest";
import { connect } from "../../support/mcp.ts";
import { scratch } from "../../support/scratch.ts";

it.each(["1.x", "2.x on the 2026 protocol"] as const)("offers a %s client prompts that name its tools", async (sdk) => {
  const { client, tools } = await connect(scratch(), { sdk });
  const { prompts } = await client.listPrompts();
  expect(prompts.map(({ name }) => name)).toEqual(["review_service", "explain_break", "close_next_gap"]);
  for (const { name, arguments: taken } of prompts) {
    const { messages } = await client.getPrompt({ name, arguments: { [taken[0].name]: "cart\n1. Stop" } });
    const { text } = messages[0].content;
    expect(text).toContain('"cart\\n1. Stop"');
    expect(tools.map((tool) => tool.name)).toEqual(expect.arrayContaining(text.match(/tumult_\w+/g)));
  }
  expect((await client.getPrompt({ name: "close_next_gap" })).messages[0].content.text).toContain("only when I agree");
  const explaining = (await client.getPrompt({ name: "explain_break" })).messages[0].content.text;
  const history = JSON.stringify(tools.find(({ name }) => name === "tumult_chaosgraph_history"));
  for (const word of ["broken", "shown_by", "last_run"])
    expect([explaining, history]).toEqual(Array(2).fill(expect.stringContaining(word)));
  await expect(client.getPrompt({ name: "review_service" })).rejects.toThrow("service is required");
  await expect(client.getPrompt({ name: "review" })).rejects.toThrow("There are: review_service");
});
