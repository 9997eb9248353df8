import type { Note } from "../model/note.ts";
import { dayOf } from "./wording.ts";

export function noteInWords({ node, text, link, by, at, action }: Note, about = true): string {
  const verb = action === "void" ? "voided" : action === "restore" ? "restored" : "noted";
  return `${about ? `${node} ` : ""}${verb} by ${by} on ${dayOf(at)}: ${text}${link ? ` ${link}` : ""}`;
}
