import { UsageError } from "../../base/errors.ts";
import { TLS_PARAMETERS, type TlsParameters } from "./tls.ts";

export interface PostgresAddress {
  /** Without the password or any parameter, so safe to show and to store. */
  readonly name: string;
  /** What the driver is given. It lacks the parameters that are listed here. */
  readonly url: string;
  readonly tls: TlsParameters;
  /** A pooler refuses this as a connection's option, so each transaction sets it. It holds no single quote. */
  readonly searchPath?: string;
}

const SEARCH_PATH = /^\s*(?:-c\s*|--)search_path=([\w$",]+)\s*$/;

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
  const parameters = new URLSearchParams(query);
  const tls = Object.fromEntries(
    TLS_PARAMETERS.flatMap((name) => parameters.getAll(name).map((value) => [name, value])),
  );
  const ssl = parameters.get("ssl");
  if (ssl) tls.sslmode ||= modeOfSsl(ssl);
  const [, searchPath] = SEARCH_PATH.exec(parameters.get("options") ?? "") ?? [];
  for (const name of [...TLS_PARAMETERS, "ssl", ...(searchPath ? ["options"] : [])]) parameters.delete(name);
  return {
    name: `postgres://${user ? `${user}@` : ""}${host}${database}`,
    url: `${url.split("?")[0]}${parameters.size > 0 ? `?${parameters}` : ""}`,
    tls,
    searchPath,
  };
}

/** The driver's own parameter, with the meaning that it has there. Left in, it would override every other TLS setting. */
function modeOfSsl(ssl: string): string {
  if (ssl === "true" || ssl === "1") return "verify-full";
  return ssl === "false" || ssl === "0" ? "disable" : ssl;
}
