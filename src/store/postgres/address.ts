import { UsageError } from "../../base/errors.ts";

export interface PostgresAddress {
  /** Without the password or any parameter, so safe to show and to store. */
  readonly name: string;
  /** What the driver is given. */
  readonly url: string;
}

const FORM = /^postgres(?:ql)?:\/\/(?:([^/?#]*)@)?([^/?#@]*)(\/[^?#@]*)?(?:\?([^#@]*))?$/i;

export function isPostgresAddress(location: string): boolean {
  return /^\s*postgres(?:ql)?:/i.test(location);
}

/** Strict, because a lenient reading of a password with a `/` in it takes part of it for the host or the database. */
export function parseAddress(location: string): PostgresAddress {
  const url = location.trim();
  const [whole, credentials = "", host = "", database = "", query = ""] = FORM.exec(url) ?? [];
  if (!whole || !URL.canParse(`postgres://${host}`)) {
    throw new UsageError(
      "The PostgreSQL address is malformed. Write it as postgres://user@host:5432/database, " +
        "and percent-encode any / ? # @ or % in the password.",
    );
  }
  const [user] = credentials.split(":");
  // Left alone, the driver gives sslmode other meanings than psql does, and prints a warning about that.
  const asPsql = /(?:^|&)sslmode=(?!no-verify)/.test(query) && !query.includes("uselibpqcompat=");
  return {
    name: `postgres://${user ? `${user}@` : ""}${host}${database}`,
    url: asPsql ? `${url}&uselibpqcompat=true` : url,
  };
}
