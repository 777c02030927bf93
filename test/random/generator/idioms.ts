// Shapes of expression, most of them near something that an optimizer may rewrite. `templates.ts` fills them in.
//
//   T S U B    the type of the result; its signed, unsigned and boolean counterparts
//   $x $y $z   values of type T         $c  a condition             @TYPE or @TYPE:LABEL  a value of that type
//   #a #b      constants of type T      #p  a power of two          $p  a value that is not negative
//   #k #l      masks of adjacent bits
//   #n #m $n   shift amounts            #d #e $d  positive divisors     #f $f  the offset and width of a bit field

const lines = (text: string) => text.trim().split(/\s*[\n;]\s*/);

export const arithmetic = lines(`
  $x + $y; $x - $y; $x * $y; $x ^ $y; $x + $y; $x - $y; $x ^ $y; $x & $y; $x | $y; ~$x; -$x
  $x + #a; #a - $x; $x * #a; $x ^ #a; $x & #a; $x | #a; $x * #a + $y
  $x << #n; $x >> #n; $x << $n; $x >> $n; $x / #d; $x / #p; $x / $d; $p % #d; $p % #p; $p % $d
  min($x, $y); max($x, $y); mix($x, $y, @B); abs(S($x)); sign(S($x))`);

export const identities = lines(`
  $x - $x + $y; ($x ^ $x) + $y; $x & $x; $x | ~$x & $y; ~(~$x); -(-$x); -($x - $y); $x + (-$y); $x - (-$y); ~$x + T(1)
  ($x + $y) - $y; ($x - $y) + $y; $x - ($x + $y); $x - ($x - $y); ($x - $y) - $x; ($x + $y) - ($x + $z); (-$x) * (-$y)
  ($x + #a) + #b; ($x - #a) + #b; (#a - $x) + #b; ($x + #a) - #b; #a - ($x - #b); #a - (#b - $x); (#a - $x) - #b
  ($x * #a) * #b; ($x << #n) * #a; ($x * #a) << #n; -($x * #a); $x * #a + $x * #b; $x * #a - $x; $x * #a + $x
  $x * $y + $x * $z; $x * $y - $z * $x; ($x << #n) + ($y << #n); $x * (T(1) << $n); U($x) / (U(1) << $n)
  $x - ($x / #d) * #d; ($x / $d) * $d + $y; ($p / $d) * $d + $p % $d; ($p / $d) ^ ($p % $d); ($x / #d) / #e
  ($p % #d) % #e; ($p % $d) % $d; U($x) % U(#p); U($x) / U(#d) + U($x) % U(#d); S($x) / S(-3); S($p) / S(-1)
  ($x ^ $y) ^ $y; ($x | $y) & $x; ($x & $y) | $x; (~$x | $y) & $x; (~$x & $y) | $x; ~$x ^ ~$y; ~$x & ~$y; ~(~$x | $y)
  ($x & $y) | ($x & $z); ($x | $y) & ($z | $x); ($x & $y) ^ ($x & $z); ($x & #a) & #b; ($x | #a) & #b; ($x ^ #a) ^ #b
  min(min($x, #a), #b); max(max($x, #a), #b); min(max($x, #a), #b); max(min($x, #a), #b); min($x, $x)
  min(S(max(U($x), U(#a))), S(#b)); abs(-S($x)); abs(abs(S($x))); clamp($x, min(#a, T(3)), T(100))
  $c ? $x : $x; !$c ? $x : $y; $c ? ($c ? $x : $y) : $z; $c ? $x : ($c ? $y : $z); $x == $y ? $x : $y; $c ? #a : #b
  mix($x, $y, B($x)); mix(mix($x, $y, @B:c), $z, @B:c); T(@B)`);

export const bitMoves = lines(`
  $x << #n; $x >> #n; $x & #k; $x | #k; $x ^ #k; $x * #p; $x | $y; ($x & #k) | ($y & ~#k); ($x & #k) ^ ($y << #n); ($x & #k) + ($y & #l)
  ($x << #n) << #m; ($x >> #n) >> #m; ($x >> #n) << #n; ($x << #n) >> #n; ($x << #n) >> #m; ($x >> #n) * #p
  ($x * #p) >> #n; $x - ($x & #a); S(U($x) >> #n) >> #m; U(S($x) >> #n) >> #m; ($x >> #n) & #a; ($x & #a) >> #n
  ($x & #a) | ($y & ~#a); ($x & #a) + ($y & ~#a); ($x << #n) | ($y & ((T(1) << #n) - T(1))); ($x << #n) | ($x >> #m)`);

export const scalarIdentities = lines(`
  $x < $y ? $x : $y; $x < $y ? $y : $x; $x >= $y ? $x : $y; $x < T(0) ? -$x : $x; $x != $y ? $x : $y
  mix($x, $y, $x < $y); mix($x, $y, $x > $y); mix($x, -$x, $x < T(0)); mix($x, $y, $x == $y)
  $z + T(U($x + $y) < U($x)); $z - T(U($x) < U($y))`);

/** These two tables are for 32-bit integers, of any number of lanes. */
export const fieldMoves = lines(`
  bitfieldExtract($x, #f); bitfieldInsert($x, $y, #f)
  bitfieldExtract(bitfieldInsert($x, $y, #f), #f); bitfieldInsert($x, bitfieldExtract($y, #f), #f)
  bitfieldExtract(S($x) >> #n, #f); bitfieldExtract(U($x) << #n, #f); bitfieldInsert($x & #a, $y >> #n, #f)`);

export const wordOperations = lines(`
  bitfieldExtract($x, $f); bitfieldInsert($x, $y, $f)
  bitCount($x); findLSB($x); findMSB($x); bitfieldReverse($x); bitfieldReverse(bitfieldReverse($x))`);

const limbProducts = {
  low: "(($x & 0xffffu) * ($y & 0xffffu))",
  left: "(($x >> 16) * ($y & 0xffffu))",
  right: "(($x & 0xffffu) * ($y >> 16))",
  high: "(($x >> 16) * ($y >> 16))",
};

function highHalvesFromLimbs({ low, left, right, high }: typeof limbProducts) {
  const middle = `(${left} + (${low} >> 16))`;
  return [
    `${high} + (${middle} >> 16) + (((${middle} & 0xffffu) + ${right}) >> 16)`,
    `${high} + (${left} >> 16) + (${right} >> 16) + (((${low} >> 16) + (${left} & 0xffffu) + (${right} & 0xffffu)) >> 16)`,
  ];
}

/** By the unsigned type that each gives. */
export const packings: Record<string, string[]> = {
  uint8_t: lines(`unpack8(@uint).y; unpack8(@uint16_t).x; unpack8(@int).w; @uint >> 8; @uint64_t >> 40`),
  uint16_t: lines(`
    pack16(@u8vec2); unpack16(@uint).y; unpack16(@uint64_t).z; pack16(unpack8(@uint).zw); pack16(unpack8(@uint).zy)
    uint16_t(@uint8_t) | (uint16_t(@int8_t) << 8); float16BitsToUint16(float16_t(@int8_t))`),
  uint: [
    ...highHalvesFromLimbs(limbProducts),
    ...lines(`
      ($x & 0xffu) | (($y & 0xffu) << 8) | (($z & 0xffu) << 16) | ($x & 0xff000000u)
      ($x & 0xffu) + (($x >> 8) & 0xffu) * 256u + (($x >> 16) & 0xffu) * 65536u + (($x >> 24) << 24)
      ($x >> 24) | (($x >> 8) & 0xff00u) | (($x << 8) & 0xff0000u) | ($x << 24)
      (($x & 0xffffu) | ($y << 16)) >> 16; ((int($x) << 24) >> 24) & int(#a); (($x >> 8) & 0xffu) << #n
      pack32(@u8vec4); pack32(@i8vec4); pack32(@u16vec2); pack32(@i16vec2); pack32(unpack8($x)); pack32(unpack8($x).wzyx)
      pack32(unpack16($x).yx); pack32(u8vec4($x, $x >> 8, $x >> 16, $x >> 24)); pack32(u16vec2($x, $y >> 16))
      pack32(u16vec2(pack16(@u8vec2), @uint16_t)); uint(unpack8($x).x) | (uint(unpack8($x).y) << 8)
      uint(@int8_t) | (uint(@uint8_t) << 8); uint(@uint16_t) + (uint(@int16_t) << 16); int(unpack8(int($x)).z)
      unpack32(@uint64_t).y; unpackUint2x32(@uint64_t).x; (uint64_t($x) | (uint64_t($y) << 32)) >> #n
      (uint64_t($x) * uint64_t($y)) >> 32; (int64_t(int($x)) * int64_t(int($y))) >> 32; (uint64_t($x) * uint64_t(#a)) >> 32
      (int64_t(int($x)) * int64_t($y)) >> 32; ((uint64_t($x) * uint64_t($y)) >> 32) ^ uint64_t($x * $y)
      (uint64_t($x) + uint64_t($y)) >> 32; (uint64_t($x) - uint64_t($y)) >> 32; (uint64_t($x) * uint64_t($y)) >> 31
      (uint64_t($x) * uint64_t($y) + uint64_t($z)) >> 32; @uint64_t * @uint64_t + uint64_t($x); uint64_t($x) / uint64_t($d)
      packHalf2x16(vec2(@ivec2 >> 24)); int(unpackHalf2x16(packHalf2x16(vec2(@ivec2 >> 24))).y); packUnorm4x8(unpackUnorm4x8($x))
      packHalf2x16(unpackHalf2x16(($x & 0xbfffbfffu) | 0x4000400u)); packSnorm4x8(unpackSnorm4x8($x)); packFloat2x16(f16vec2(@ivec2 >> 24))
      packUnorm2x16(unpackUnorm2x16($x).yx); int(unpackHalf2x16(($x & 0x87ff87ffu) | 0x50005000u).y); unpackDouble2x32(float64_t($x)).y
      floatBitsToUint(float(@int16_t)); floatBitsToUint(float(uint(@uint8_t))); floatBitsToUint(float(int(@uint16_t)))
      floatBitsToUint(float(float16_t(@int8_t))); int(float(@int16_t)); uint(float64_t($x)); int(float64_t(int($x)))`),
  ],
  uint64_t: lines(`
    pack64(@uvec2); pack64(@u16vec4); packUint2x32(@uvec2); packInt2x32(@ivec2); pack64(unpack32($x).yx)
    uint64_t(@uint) | (uint64_t(@uint) << 32); uint64_t(@int) + (uint64_t(@uint) << 32); uint64_t(uint($x)) | (($x >> 32) << 32)
    uint64_t(@uint) * uint64_t(@uint); int64_t(@int) * int64_t(@int); ($x & 0xfffffffful) * ($y >> 32)
    doubleBitsToUint64(float64_t(@int)); doubleBitsToUint64(float64_t(float(@int16_t)))`),
  u8vec2: lines(`unpack8(@uint16_t); unpack8(@uint).yz`),
  u8vec4: lines(`unpack8(@uint); unpack8(pack32($x)); unpack8(pack32($x) >> 8); uvec4(@uint) >> uvec4(0, 8, 16, 24)`),
  u16vec2: lines(`unpack16(@uint); unpack16(pack32(@u8vec4)); uvec2(@uint:a, @uint:a >> 16)`),
  u16vec4: lines(`unpack16(@uint64_t); unpack16(pack64(@uvec2))`),
  uvec2: lines(`
    unpack32(@uint64_t); unpack32(pack64($x) + pack64($y)); unpackUint2x32(uint64_t(@uint) * uint64_t(@uint))
    (u64vec2($x) * u64vec2($y)) >> 32; (i64vec2(ivec2($x)) * i64vec2(ivec2($y))) >> 32; uvec2(@uint:a & 0xffffu, @uint:a >> 16)`),
  uvec4: lines(`(uvec4(@uint) >> uvec4(0, 8, 16, 24)) & 0xffu; unpack8(@uint); unpack8(@int)`),
};

/** A float holds a whole number from -255 to 255 and its zero's sign is never seen, so no driver has any freedom. */
export const floatOperations = lines(`
  -$x; abs($x); -(-$x); abs(-$x); min($x, $y); max($x, $y); min($x, $x); $x * T(1); $x * T(-1); $x + T(0); $x - T(0); T(0) - $x
  $x * T(0); $x - $x; ($x + $y) - $y; ($x - $y) + $y; floor($x * T(0.5)); ceil($x * T(0.25)); trunc(($x + $y) * T(0.5))
  trunc(floor($x / T(4))); floor(floor(($x + (-$y)) / T(2))); floor((-$x) * T(0.5)); trunc(-($x - (-$y)) * T(0.5))
  floor(fma($x, T(1), $y) * T(0.5)); clamp(($x + #a) - #b, T(-255), T(255)); min(max($x, T(-9)), T(70))
  trunc(clamp($x, T(-15), T(15)) * -clamp($y, T(-15), T(15))); mix($x, $y, @B); $c ? $x : $y; sign($x); T(@B)`);

/** Here T is the type of what is compared. */
export const comparisons = lines(`
  $x < $y; $x <= $y; $x > $y; $x >= $y; $x < $y; $x > $y; !($x < $y); !($x >= $y); $x < #a; #a <= $x; $x == $y; $x != #a
  $x < $x; $x <= $x; $x < $y || $x == $y; $x >= T(0) && $x < #a; $x < T(0) || $x >= #a; $x < #a && $x < #b`);

export const integerComparisons = lines(`
  ($x & T(1)) == T(0); ($x & #p) != T(0); (($x >> #n) & T(3)) != T(0); ($x & T(3)) == ($y & T(3)); ($x & T(7)) < T(3)
  ($x & T(3)) + #a == #a + T(1); ($x & T(1)) - ($y & T(1)) == T(0); (($x ^ $y) & T(1)) != T(0); $x + #a < $x`);

export const logic = lines(`
  !$x; $x && $y; $x || $y; $x && $y; $x || $y; $x ^^ $y; $x == $y; $x != true; $x == false; !$x && !$y; ($x || $y) && $x
  $x ? $y : false; $x ? true : $y; $x ? $y : $x; $x ? false : true; $x ? $y : $z; ($x && $y) || ($x && $z); $x || !$x
  any(@bvec2); all(@bvec3); mix($x, $y, $z)`);
