export type ErrorCode = "invalid-option" | "not-a-module" | "malformed-module" | "limit-exceeded" | "optimizer-failed";

/** Where a failure lies, as far as it is known. */
export interface ErrorPlace {
  byteOffset?: number;
  /** In assembly text, from 1. */
  line?: number;
  column?: number;
  instruction?: string;
  pass?: string;
}

/** Every failure that a caller can meet. `code` is stable, and `message` says what to do. */
export class ShaderoptError extends Error {
  override readonly name = "ShaderoptError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly place: ErrorPlace = {},
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The module may be sound, but uses something that this build cannot read. It is returned as it came. */
export class UnsupportedModule extends Error {
  /** `hint` is given where the caller can do something about it. */
  constructor(
    reason: string,
    readonly hint?: string,
  ) {
    super(reason);
  }
}
