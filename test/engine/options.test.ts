import { expect, it } from "vitest";
import { resolveOptions } from "../../src/engine/options.js";

it("fills in the defaults", () => {
  expect(resolveOptions({})).toMatchObject({
    preset: "speed",
    skip: [],
    bounds: "robust",
    math: "exact",
    spec: {},
    strip: "none",
    interface: "keep",
    allow: [],
    onError: "fail",
    detail: "summary",
  });
});

it.each([
  [{ allow: "Float16, Int8,Int8," }, { allow: ["Int8", "Float16"] }],
  [{ skip: ["dead-code,inline"] }, { skip: ["inline", "dead-code"] }],
  [{ spec: "N=4, 1:true" }, { spec: { 1: true, N: 4 } }],
  [{ spec: ["B:1", "A:2", "B:1"] }, { spec: { A: 2n, B: "1" } }],
])("resolves %j as it does its other spelling, so that both share a cache key", (one, other) => {
  expect(JSON.stringify(resolveOptions(one))).toBe(JSON.stringify(resolveOptions(other)));
});

it("can resolve its own result", () => {
  const resolved = resolveOptions({ passes: "inline", spec: "0:1", allow: "Int8" });
  expect(resolveOptions(resolved)).toEqual(resolved);
});

it.each([
  [{ prest: "size" }, 'Did you mean "preset"'],
  [{ preset: "sized" }, 'Did you mean "size"'],
  [{ preset: 3 }, "Valid: speed, size, none"],
  [{ passes: "inline,deadcode" }, 'Did you mean "dead-code"'],
  [{ allow: "int8" }, 'Did you mean "Int8"'],
  [{ skip: 3 }, "Option skip"],
  [{ spec: "4" }, "ID:VALUE"],
  [{ spec: "4:" }, "ID:VALUE"],
  [{ spec: "4:1,4:2" }, "two values"],
  [null, "object"],
])("refuses %j", (options, message) => {
  expect(() => resolveOptions(options)).toThrow(
    expect.objectContaining({ code: "invalid-option", message: expect.stringContaining(message) }),
  );
});
