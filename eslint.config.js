import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist"]),
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      // Binary formats are recognized by their control characters.
      "no-control-regex": "off",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  {
    files: ["{src,test}/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: { "@typescript-eslint/no-floating-promises": "error" },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeCheckedOnly],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      // Opcodes and bit flags are enums that meet plain numbers read from binaries and typed arrays.
      "@typescript-eslint/no-unsafe-enum-comparison": "off",
      "@typescript-eslint/no-unsafe-enum-assignment": "off",
      // Fastify plugins, and the embedded forms of asynchronous interfaces, are async with nothing to await.
      "@typescript-eslint/require-await": "off",
    },
  },
  {
    files: ["src/dashboard/**/*.{ts,tsx}"],
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector:
            ":matches(Identifier, JSXIdentifier)[name=/^(dangerouslySetInner|inner|outer|insertAdjacent)HTML$/]",
          message: "Names from modules and files are shown as text, never as markup.",
        },
      ],
    },
  },
  {
    // The import rules keep I/O modules out of the engine; these are the ways in that need no import.
    files: ["src/{ir,spirv,dxil,analysis,passes,engine}/**/*.ts"],
    rules: { "no-restricted-globals": ["error", "console", "process", "fetch"] },
  },
);
