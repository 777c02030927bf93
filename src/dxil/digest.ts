// The digest that signs a container: MD5's compression function with a padding of its own, so no library will do.

const SINES = Int32Array.from({ length: 64 }, (_, step) => Math.floor(Math.abs(Math.sin(step + 1)) * 2 ** 32));
const ROTATIONS = Int32Array.of(7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21);
const WORD_ORDER = Int32Array.from({ length: 64 }, (_, i) => [i, 5 * i + 1, 3 * i + 5, 7 * i][i >> 4] % 16);

export function digestOf(signed: Uint8Array): Uint8Array {
  const { length } = signed;
  const rest = length % 64;
  const whole = length - rest;
  const fitsOneBlock = rest < 56;
  const padded = new Uint8Array(whole + (fitsOneBlock ? 64 : 128));
  const tail = fitsOneBlock ? whole + 4 : whole;
  padded.set(signed.subarray(0, whole));
  padded.set(signed.subarray(whole), tail);
  padded[tail + rest] = 0x80;

  const words = new Int32Array(padded.buffer);
  words[words.length - 16] = length << 3;
  words[words.length - 1] = (length << 1) | 1;
  const state = Int32Array.of(0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476);
  for (let at = 0; at < words.length; at += 16) compress(state, words, at);
  return new Uint8Array(state.buffer);
}

function compress(state: Int32Array, words: Int32Array, at: number): void {
  let a = state[0];
  let b = state[1];
  let c = state[2];
  let d = state[3];
  for (let i = 0; i < 64; i++) {
    const mixed = i < 16 ? d ^ (b & (c ^ d)) : i < 32 ? c ^ (d & (b ^ c)) : i < 48 ? b ^ c ^ d : c ^ (b | ~d);
    const sum = (a + mixed + SINES[i] + words[at + WORD_ORDER[i]]) | 0;
    const rotation = ROTATIONS[((i >> 4) << 2) | (i & 3)];
    a = d;
    d = c;
    c = b;
    b = (b + ((sum << rotation) | (sum >>> (32 - rotation)))) | 0;
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
}
