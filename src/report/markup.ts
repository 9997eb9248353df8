import { oneLine } from "../base/text.ts";

/** HTML that is safe to write out. Anything else that goes into a template is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

export function html(literals: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(literals.map((literal, at) => literal + sourceOf(values[at])).join(""));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === "number") return String(content);
  if (typeof content === "string") return oneLine(content).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return content ? content.map(sourceOf).join("") : "";
}
