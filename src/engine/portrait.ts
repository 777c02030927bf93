// What can be said of a module without optimizing it.
import type { Device } from "../analysis/cost.js";
import { measure, type Metrics } from "../analysis/metrics.js";
import { inspectDxil } from "../dxil/inspect/index.js";
import type { Code, Inspection } from "../ir/inspection.js";
import { emptyReflection, type Feature, type Reflection } from "../ir/reflection.js";
import { inspectSpirv } from "../spirv/inspect/index.js";
import type { Format } from "./formats.js";

const inspectors: Record<Format, (bytes: Uint8Array) => Inspection> = { spirv: inspectSpirv, dxil: inspectDxil };

export class Portrait {
  readonly reflection: Reflection;
  readonly metrics: Metrics | undefined;
  readonly code: Code | null;
  private readonly inspection: Inspection | undefined;
  private readonly failures: string[] = [];

  /** `bytes` is a binary that the optimizer has read, or written. */
  constructor(format: Format, bytes: Uint8Array, device: Device) {
    const inspection = (this.inspection = this.guard("Reading", () => inspectors[format](bytes)));
    const code = (this.code = inspection?.code ?? null);
    this.reflection = this.guard("Reflection", () => inspection?.reflect()) ?? emptyReflection();
    this.metrics = code === null ? undefined : this.guard("Measuring", () => measure(code, device));
  }

  features(): Feature[] {
    return this.guard("Listing the features", () => this.inspection?.features()) ?? [];
  }

  get gaps(): string[] {
    return [...(this.inspection?.gaps ?? []), ...this.failures];
  }

  /** The readers check less than a validator does, and a failure here must not fail an optimization. */
  guard<T>(step: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.failures.push(`${step} failed, perhaps because the module is invalid: ${String(error)}.`);
      return undefined;
    }
  }
}
