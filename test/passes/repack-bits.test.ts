import { describePass } from "./cases.js";

describePass("repack-bits", {
  "drops a word that is taken apart and put together in other spellings": `
    - %0 = bitcast i16x2 %a
    - %1 = extract i16 %0 [0]
    - %low = zext i32 %1
    - %2 = ubitextract i32 %a, 16, 16
    - %high = mul i32 %2, 65536
    - %r = add i32 %low, %high
    - use %r
    + use %a`,
  "drops a mask of bits that are already clear": `
      %s = lshr i32 %a, 24
    - %r = and i32 %s, 255
    - use %r
    + use %s`,
  "decides a comparison that the range settles": `
    - %s = and i32 %a, 7
    - %r = ult bool %s, 8
    - use %r
    + use bool true`,
  "keeps the multiply from which a driver reads an index's alignment": `
      %0 = and i32 %a, 63
      %1 = lshr i32 %0, 5
      %scaled = mul i32 %1, 16
      %i = add i32 %scaled, %b
      %p = access *buffer i32 @buffer, %i
      store %p, 0`,
  "keeps, for AMD, a mask that serves all the bytes that are converted": [
    { device: "amd" },
    `%masked = and i32 %a, 0x0f0f0f0f
     %bytes = bitcast i8x4 %masked
     %words = zext i32x4 %bytes
     %r = utof f32x4 %words
     use %r`,
  ],
  "inserts into the whole of a word, though its top byte is at hand by itself": [
    { device: "nvidia" },
    ` %bytes = bitcast i8x4 %a
      %byte = extract i8 %bytes [3]
      %word = zext i32 %byte
      %top = shl i32 %word, 24
      use %bytes, %byte, %word, %top
    - %ends = and i32 %a, 0xff0000ff
    - %half = and i32 %b, 65535
    - %middle = shl i32 %half, 8
    - %r = or i32 %ends, %middle
    + %r = bitinsert i32 %a, %b, 8, 16
      use %r`,
  ],
  "reuses a plain shift that is at hand": `
      %other = shl i32 %a, 8
      use %other
    - %up = shl i32 %a, 12
    - %down = lshr i32 %up, 4
    - %r = and i32 %down, 0xff0000
    + %r = and i32 %other, 0xff0000
      use %r`,
  ...Object.fromEntries(
    ["nuw", "nsw", "relaxed"].map((mark) => [
      `reuses no shift that is marked ${mark}`,
      ` %other = shl i32 %a, 8 !${mark}
        use %other
      - %up = shl i32 %a, 12
      - %down = lshr i32 %up, 4
      + %down = shl i32 %a, 8
        %r = and i32 %down, 0xff0000
        use %r`,
    ]),
  ),
  "keeps a comparison at the edge of the range": `
      %s = and i32 %a, 7
      %r = ult bool %s, 7
      use %r`,
  "keeps a signed division of what may be negative": `
      %s = ashr i32 %a, 1
      %r = sdiv i32 %s, 4
      use %r`,
  "keeps a sum of fields that overlap, and its carry": `
      %low = and i32 %a, 511
      %high = shl i32 %b, 8
      %sum = add i32 %low, %high
      %r = lshr i32 %sum, 9
      use %r`,
  "keeps a product whose shifted copies overlap": `
      %s = and i32 %a, 511
      %p = mul i32 %s, 257
      %r = lshr i32 %p, 9
      use %r`,
});
