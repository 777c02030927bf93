export { count } from "./binary.js";
export { assembleDxil, compileHlsl, inspectDxil } from "./dxc.js";
export {
  describeWith,
  expectSameBehaviour,
  expectSameInterface,
  expectSameModule,
  expectValid,
} from "./expectations.js";
export { runOnLavapipe } from "./lavapipe.js";
export { runOnLlvm } from "./llvm.js";
export { machineInstructions } from "./radv.js";
export { startRedis, type RedisServer } from "./redis.js";
export { assemble, casePath, caseRunFlags, compileGlsl, loadCase, spirvDis } from "./shaders.js";
export { strictestValidation } from "./validation.js";
