import type { Bits } from "../ir/bits.js";

/** Folds a 32-bit word into a hash, and leaves every bit of the result depending on both. */
export function mix(hash: number, word: number): number {
  let z = (Math.imul(hash, 0x2c1b3c6d) + Math.imul(word ^ (word >>> 15), 0x9e3779b1) + 0x7f4a7c15) | 0;
  z = Math.imul(z ^ (z >>> 16), 0x85ebca6b);
  z = Math.imul(z ^ (z >>> 13), 0xc2b2ae35);
  return (z ^ (z >>> 16)) >>> 0;
}

/** As `mix`, for an integer of up to 64 bits. */
export function mixWide(hash: number, bits: Bits): number {
  if (typeof bits === "bigint") return mix(mix(hash, Number(bits & 0xffffffffn)), Number(bits >> 32n));
  return bits > 0xffffffff ? mix(mix(hash, bits), bits / 2 ** 32) : mix(hash, bits);
}

export function hashText(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}
