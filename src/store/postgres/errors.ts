import { ChaosGraphError, codeOf, messageOf } from "../../base/errors.ts";
import { StoreBusyError } from "../store.ts";

// Classes 08 and 57P are lost connections and shutdowns; the rest are overload, a lock's timeout, and conflicts.
const TEMPORARY = /^(?:08|57P|53300|55P03|25P03|40|ECONN|ETIMEDOUT|EPIPE|EHOST|ENET|EAI_AGAIN|ENOTFOUND)/;

const CURES: readonly (readonly [RegExp, string])[] = [
  [/password must be a/, "The database asks for a password. Give it in PGPASSWORD."],
  [/^28|SASL/, "Check the user and the password, which may also be given in PGPASSWORD."],
  [/^3D000/, "Create the database first; ChaosGraph creates only its tables."],
  [/^3F000/, "Create the schema that search_path names, and grant the user USAGE and CREATE on it."],
  [/^42501/, "Grant the user that right, or connect as the tables' owner."],
  [/^25006/, "This is a replica or a read-only user. Write to the primary."],
  [/^53100/, "Free some space there and run the command again."],
  [/^22P05/, "The database's encoding must be UTF8."],
  [/SSL|certificate|^ENOENT.* open /i, "Check sslmode and sslrootcert in the address."],
];

/** A failure of the driver or the database, in words for the user. It keeps no cause, which could hold the address. */
export function toUserError(error: unknown, store: string): ChaosGraphError {
  const code = codeOf(error) ?? "";
  // Node reports a name with several addresses as one error without a message.
  const reason = (messageOf(error) || code).split("\n")[0];
  if (
    TEMPORARY.test(code) ||
    (code === "" && /connection|timeout/i.test(messageOf(error)) && !/SSL/.test(`${reason}`))
  ) {
    return new StoreBusyError(`${store} is not available just now (${reason}). Check PostgreSQL, then try again.`);
  }
  const cure = CURES.find(([pattern]) => pattern.test(`${code} ${reason}`))?.[1];
  return new ChaosGraphError(`${store} cannot be used: ${reason}.${cure ? ` ${cure}` : ""}`);
}
