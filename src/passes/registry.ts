export const passCatalogue: readonly { name: string; summary: string }[] = [
  { name: "fold-constants", summary: "Evaluates operations on constants" },
  { name: "dead-code", summary: "Removes work whose result is never used" },
];
