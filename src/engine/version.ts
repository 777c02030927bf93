/** The package's version. The engine reads no file, so a test keeps the two alike. */
export const engineVersion = "0.1.0";
