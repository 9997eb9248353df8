import { ChaosGraphError, codeOf, messageOf } from "../../base/errors.ts";
import { StoreBusyError } from "../store.ts";

// Classes 08 and 57P are lost connections and shutdowns; the rest are overload, a lock's timeout, and conflicts.
const TEMPORARY = /^(?:08|57P|53300|55P03|25P03|40|ECONN|ETIMEDOUT|EPIPE|EHOST|ENET|EAI_AGAIN|ENOTFOUND)/;

const REFUSED_OPTION = /unsupported startup parameter/;

const CURES: readonly (readonly [RegExp, string])[] = [
  [/password must be a/, "The database asks for a password. Give it in PGPASSWORD."],
  [/no pg_hba.conf entry/, "Let this host and user in there, or ask for TLS with PGSSLMODE=require."],
  [
    REFUSED_OPTION,
    "A pooler such as PgBouncer refuses that. Take options out of the address and PGOPTIONS, and set them in the " +
      "database with ALTER ROLE … SET. Only options=-csearch_path=SCHEMA, alone, works through a pooler.",
  ],
  [
    /^28|SASL|password authentication failed/,
    "Check the user and the password, which may also be given in PGPASSWORD.",
  ],
  [/^3D000/, "Create the database first; ChaosGraph creates only its tables."],
  [/^3F000/, "Create the schema that search_path names, and grant the user USAGE and CREATE on it."],
  [/^42501/, "Grant the user that right, or connect as the tables' owner."],
  [/^25006/, "This is a replica or a read-only user. Write to the primary."],
  [/^53100/, "Free some space there and run the command again."],
  [/^22P05/, "The database's encoding must be UTF8."],
  [/SSL|certificate|^ENOENT.* open /i, "Check sslmode and sslrootcert in the address, or PGSSLMODE and PGSSLROOTCERT."],
];

/** A failure of the driver or the database, in words for the user. It keeps no cause, which could hold the address. */
export function toUserError(error: unknown, store: string): ChaosGraphError {
  if (error instanceof ChaosGraphError) return error;
  const code = codeOf(error) ?? "";
  // Node reports a name with several addresses as one error without a message.
  const reason = (messageOf(error) || code).split("\n")[0];
  if (
    // PgBouncer files its refusal of an option under lost connections.
    (TEMPORARY.test(code) && !REFUSED_OPTION.test(`${reason}`)) ||
    (code === "" && /connection|timeout/i.test(messageOf(error)) && !/SSL/.test(`${reason}`))
  ) {
    return new StoreBusyError(`${store} is not available just now (${reason}). Check PostgreSQL, then try again.`);
  }
  const cure = CURES.find(([pattern]) => pattern.test(`${code} ${reason}`))?.[1];
  return new ChaosGraphError(`${store} cannot be used: ${reason}.${cure ? ` ${cure}` : ""}`);
}
