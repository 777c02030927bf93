import { describePass } from "./cases.js";

describePass("dead-functions,dead-declarations", {
  "drops unreached functions, and the private memory that only they use": `
      @binding = global *buffer i32
      @used = global *private i32
    - @unused = global *shared i32
      func @main() {
      store @used, 1
      return
      }
    - func @unreached() {
    - store @unused, 1
    - call void @unreached
    - return
    - }`,
  "drops only the unused bindings under interface=trim": [
    { interface: "trim" },
    `
    - @unused = global *buffer i32
      @used = global *buffer i32
      func @main() {
      store @used, 1
      return
      }`,
  ],
});
