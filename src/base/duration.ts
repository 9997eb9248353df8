const SECONDS: Readonly<Record<string, number>> = { ns: 1e-9, us: 1e-6, µs: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600 };
const PART = /(\d+(?:\.\d+)?) ?(ns|us|µs|ms|s|m|h)/g;

/** The seconds in a duration as Go or ISO 8601 writes it: `100ms`, `1h30m`, `PT5M`. A bare number has no unit, so gives none. */
export function parseDuration(text: string): number | undefined {
  const parts = text.trim().toLowerCase().replace(/^pt/, "");
  if (parts === "" || parts.length > 40 || parts.replace(PART, "") !== "") return undefined;
  const total = [...parts.matchAll(PART)].reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (SECONDS[unit] ?? 0),
    0,
  );
  return Number(total.toPrecision(12));
}
