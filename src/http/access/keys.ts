import { hash, timingSafeEqual } from "node:crypto";

export interface ApiKey {
  project: string;
  readOnly: boolean;
  /** Only the digest is kept, so no dump of the settings can show the key. */
  digest: Buffer;
}

const minKeyLength = 16;
/** Projects are the first part of stored paths, so they hold no separator, and are alike in any case. */
const projectPattern = /^[a-z0-9][a-z0-9_-]{0,63}$/;
/** What RFC 6750 allows in a bearer token. */
const keyPattern = /^[\w.~+/=-]*$/;

function digestOf(key: string): Buffer {
  return hash("sha256", key, "buffer");
}

/** No fault quotes any part of its entry, since a key may have been typed in any place. */
function parseEntry(entry: string, earlier: ApiKey[]): ApiKey {
  const fault = (what: string): Error => new Error(`entry ${earlier.length + 1} ${what}`);
  const fields = entry.split(":").map((field) => field.trim());
  const [project, access, key] = fields;
  if (fields.length !== 3 || !/^r[ow]$/i.test(access)) throw fault("is not PROJECT:rw:KEY or PROJECT:ro:KEY");
  if (!projectPattern.test(project)) {
    throw fault("needs a project of 1 to 64 of a-z, 0-9, - and _ that starts with a letter or digit, without quotes");
  }
  if (!keyPattern.test(key)) throw fault("has a key with a character other than letters, digits and . _ ~ + / = -");
  if (key.length < minKeyLength) {
    throw fault(`has a key of under ${minKeyLength} characters. Make one with: openssl rand -hex 24`);
  }
  const digest = digestOf(key);
  const twin = earlier.findIndex((other) => other.digest.equals(digest));
  if (twin >= 0) throw fault(`has the same key as entry ${twin + 1}`);
  return { project, readOnly: access.toLowerCase() === "ro", digest };
}

/** Reads entries parted by commas or lines. `#` starts a comment. */
export function parseKeys(text: string): ApiKey[] {
  if (text.includes("\0")) throw new Error("is not UTF-8 text");
  const keys: ApiKey[] = [];
  for (const entry of text.replace(/(^|\s)#.*/g, "").split(/[,\r\n]/)) {
    if (entry.trim()) keys.push(parseEntry(entry, keys));
  }
  // An emptied list must not turn into an open service.
  if (keys.length === 0) throw new Error("holds no keys");
  return keys;
}

/** The key in an Authorization header: a bearer token, or the password of Basic credentials. */
export function presentedKey(authorization = ""): string | undefined {
  const [, scheme = "", credentials] = /^(bearer|basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== "basic") return credentials;
  const pair = Buffer.from(credentials, "base64").toString();
  return pair.slice(pair.indexOf(":") + 1).trim();
}

/** Takes the same time however much of a key is right, and whichever key it is. */
export function findKey(keys: readonly ApiKey[], presented: string): ApiKey | undefined {
  const digest = digestOf(presented);
  return keys.filter((key) => timingSafeEqual(key.digest, digest))[0];
}
