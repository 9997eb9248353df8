import { ChaosGraphError } from "../../base/errors.ts";
import { Field } from "../../parse/field.ts";
import { parseDocument } from "../../parse/syntax.ts";

/** The JSON that a string holds. The field is missing if the string is other text. */
export function embeddedJson(field: Field): Field {
  if (typeof field.value !== "string") return field;
  try {
    const value = parseDocument(field.value, "JSON");
    return new Field(typeof value === "object" ? value : undefined, field, "decoded");
  } catch (error) {
    if (!(error instanceof ChaosGraphError)) throw error;
    return new Field(undefined, field, "decoded");
  }
}
