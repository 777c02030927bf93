import { describe, expect, it } from "vitest";
import { DEVICES, PACKINGS } from "../../src/analysis/cost.js";
import { expectSameValues, seeds } from "../wide/values.js";
import { randomChain } from "./chains.js";

const CHAINS = 40;
const SETTINGS = PACKINGS.flatMap((packing) => DEVICES.map((device) => ({ packing, device })));

describe("random chains of bit movement", () => {
  it.each(SETTINGS.map((setting, i) => ({ ...setting, first: i * CHAINS })))(
    "keep their values with packing=$packing and target=$device",
    ({ packing, device, first }) => {
      let changed = 0;
      for (const seed of seeds(CHAINS)) {
        const { parameters, body } = randomChain(first + seed);
        // Alone, the passes meet spellings that the others would have tidied first.
        const passes = seed % 2 ? "repack-bits,shorten-conversions" : "";
        const { text } = expectSameValues(passes, parameters, body, { packing, device }, 8);
        changed += Number(text.split(" = ").length !== body.split(" = ").length);
      }
      expect(changed).toBeGreaterThan(CHAINS / 2);
    },
  );
});
