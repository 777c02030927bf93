import { describePass } from "./cases.js";

const twice = (between: string) => `
  %p = access *buffer i32 @buffer, %a
  store %p, 1
  ${between}
  store %p, 2`;

describePass("dead-stores", {
  "drops a store that is overwritten": `
    - store @output, 1
      %r = load i32 @private
      store @output, %r`,
  "drops a store to a part before one to the whole": `
    - %p = access *shared i32 @shared, %a
    - store %p, 1
      store @shared, zero`,
  "drops a store to a local before the return": `
      %t = variable *local i32
    - store %t, 1
      store @private, 1`,
  "keeps a store to the whole before one to a part": `
      store @shared, zero
      %p = access *shared i32 @shared, 0
      store %p, 1`,
  "keeps a store that another binding may read": twice("%q = access *buffer i32 @other, %b\n%r = load i32 %q\nuse %r"),
  "keeps a store before a barrier": twice("barrier"),
  "keeps a store before a volatile one": twice("store @coherent, 1"),
  "keeps a store before a branch that may end the invocation": twice("branch %c to kill, on merge on\nkill: exit\non:"),
  "keeps coherent stores": `
      store @coherent, 1
      store @coherent, 2`,
  "keeps a store to a local that is read through another pointer": `
      %t = variable *local i32
      %p = copy *local i32 %t
      store %t, 1
      %r = load i32 %p
      use %r`,
  "keeps a store through a parameter": `
      func @main(%p: *local i32) {
      store %p, 1
      return
      }`,
});
