// Who can reach the service at all: which machines, and which web pages by way of a browser.
import { lookup } from "node:dns/promises";
import type { IncomingHttpHeaders } from "node:http";
import { BlockList, isIPv6 } from "node:net";

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

function isLoopback(address: string): boolean {
  return loopback.check(address, isIPv6(address) ? "ipv6" : "ipv4");
}

/** Whether listening on `host` keeps other machines out. */
export async function isLoopbackOnly(host: string): Promise<boolean> {
  return (await lookup(host, { all: true })).every(({ address }) => isLoopback(address));
}

/**
 * Whether a request was addressed to this machine, or by one of `names`. A page can point a name of its own at
 * 127.0.0.1, and is then of the same origin as the service; only the Host header gives it away.
 */
export function isOwnName(hostname: string, names: readonly string[]): boolean {
  const name = hostname.toLowerCase().replace(/^\[(.*)\]$/, "$1");
  return name === "localhost" || names.includes(name) || isLoopback(name);
}

/** Whether a browser sent the request for a page of another origin, other than by following a link. */
export function isFromAnotherPage(headers: IncomingHttpHeaders, allowedOrigins: readonly string[]): boolean {
  const { origin, host, "sec-fetch-site": site, "sec-fetch-dest": destination } = headers;
  // The browser's own word holds behind a proxy that rewrites Host, but it gives it only over HTTPS or on loopback.
  if (site === "same-origin") return false;
  if (origin === undefined) return site !== undefined && site !== "none" && destination !== "document";
  if (allowedOrigins.includes(origin)) return false;
  return site !== undefined || URL.parse(origin)?.host !== host?.toLowerCase();
}
