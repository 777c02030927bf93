export const INSTRUCTION_CLASSES = [
  "integer",
  "bitwise",
  "float",
  "transcendental",
  "comparison",
  "conversion",
  "composite",
  "address",
  "memory",
  "atomic",
  "image",
  "subgroup",
  "barrier",
  "call",
  "control",
  "other",
] as const;
export type InstructionClass = (typeof INSTRUCTION_CLASSES)[number];
