import { Buffer, isUtf8 } from "node:buffer";

/** Text however it was saved: UTF-8, UTF-16 or Latin-1, with or without a byte order mark, with any line ends. */
export function decodeText(bytes: Uint8Array): string {
  const text = decodeBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength));
  const unmarked = text.startsWith("\ufeff") ? text.slice(1) : text;
  return unmarked.includes("\r") ? unmarked.replace(/\r\n?/g, "\n") : unmarked;
}

function decodeBytes(bytes: Buffer): string {
  const [first, second] = bytes;
  // Our formats begin with an ASCII character, so without a mark the place of its zero byte gives the order.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return bytes.toString("utf16le");
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) {
    return Buffer.from(bytes.subarray(0, bytes.length & ~1))
      .swap16()
      .toString("utf16le");
  }
  const marked = first === 0xef && second === 0xbb;
  if (marked || isUtf8(bytes)) return bytes.toString("utf8");
  return bytes.toString("latin1").replace(/[\x80-\x9f]/g, (mark) => WINDOWS_1252.charAt(mark.charCodeAt(0) - 0x80));
}

// What Windows puts where Latin-1 has control codes. TextDecoder gets these wrong in several releases of Node.
const WINDOWS_1252 = "€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
