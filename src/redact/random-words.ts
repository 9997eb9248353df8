import { noteAndRedact, REDACTED } from "./removed.ts";

const LONG_WORD = /[\w+-]{12,}/g;
/** What lies between changes of case, and between letters and digits. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PROTOCOL = /(?:IP|TLS|SSL|X509)v\d/;
const SHORT_WORD =
  /^(?:[gs]et|max|min|pod|run|By|Id|In|Of|On|To|Is|VM|US|EU|AWS|FIS|SSM|API|CPU|DNS|TCP|TLS|SSL|HTTPS?)$/;
/** Containers and digests, addresses in memory, the ids of AWS FIS, and the likes of `i-0abc123def4567890` and `docker-<id>`. */
const NEEDED_NAME = /^(?:[a-z_-]+[-_])?[\da-f]{64}$|^EX[PT][A-Za-z\d]{10,}$|^[a-z-]+-[\da-f]{17}$|^0x[\da-f]{1,16}$/;
const BEFORE_NAME =
  /(?::\/\/|\s(?:-n|--name)[ =]|\barn:\S*|\b(?:sha\d*|md5|digest|commit|revision|checkout|image \S+|(?:trace|span|request|task)[ _-]?id)["']?[ :=]+["']?)$/i;
const REST_OF_HOST = /^(?:\.[a-z\d-]+)+\.[a-z]{2,}\b/;

/** Removes the words that look drawn at random, save those with the shape or the place of a name. */
export function maskRandomWords(text: string): string {
  return text.replace(LONG_WORD, (word, at: number) => {
    if (!/.[A-Z]|[a-z]\d|\d[a-z]/.test(word)) return word;
    if (!looksRandom(word.replace(PROTOCOL, "")) || NEEDED_NAME.test(word)) return word;
    const end = at + word.length;
    const isName = BEFORE_NAME.test(text.slice(Math.max(0, at - 200), at)) || REST_OF_HOST.test(text.slice(end));
    return isName ? word : REDACTED;
  });
}

const BARE_UUID = /(?<=(?:^|\s)["']?)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?=["']?(?:\s|$))/gi;
/** A flag or a verb that takes the id of what is hit. */
const BEFORE_ID =
  /(?:\b(?:u?u?ids?|name|pod|subscription|tenant|task|server|instance|volume|job|kill|stop|start|(?:un)?pause|restart|reboot|delete|rm)|\s-n)\s+["']?$/i;

/**
 * For a command. Many keys are UUIDs, so one that is an argument by itself goes unless it is plainly an id. `before` is
 * the argument before `text`, where the command is already split.
 */
export function maskBareUuids(text: string, before = ""): string {
  return text.replace(BARE_UUID, (uuid, at: number) =>
    BEFORE_ID.test(` ${before} ${text.slice(Math.max(0, at - 40), at)}`) ? uuid : noteAndRedact(uuid),
  );
}

function looksRandom(word: string): boolean {
  const parts = word.split(/[_+-]/);
  // In one case only length tells: the random parts of a pod's name or a UUID have twelve characters at most.
  if (parts.some((part) => part.length >= 16 && !mixesCases(part) && piecesOf(part).length >= 5)) return true;
  if (!parts.some((part) => mixesCases(part) && /.[A-Z]/.test(part))) return false;
  const pieces = piecesOf(word);
  const { length } = pieces.join("");
  const readable = pieces.filter(isReadable).join("").length / length;
  // The shorter the pieces, the more of them must read as words.
  return pieces.length >= 5 && readable < (length / pieces.length < 2.8 ? 0.7 : 0.4);
}

function mixesCases(part: string): boolean {
  return /[a-z]/.test(part) && /[A-Z]/.test(part);
}

function piecesOf(part: string): string[] {
  return part.match(PIECE) ?? [];
}

function isReadable(piece: string): boolean {
  if (SHORT_WORD.test(piece)) return true;
  return (
    /^[A-Z][a-z]{2}|^[a-z]{4}|^\d{6}/.test(piece) && !/^[^aeiouy\d]+$|[^aeiouy\d]{5}|q[^ul]|[jvz][^aeiouy]/i.test(piece)
  );
}
