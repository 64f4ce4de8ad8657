import js from "@eslint/js";
import svelte from "eslint-plugin-svelte";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "src-tauri/gen", "tests/fixtures", "ui/dist", "ui/src/bindings"]),
  js.configs.recommended,
  { files: ["**/*.js", "**/*.mjs"], languageOptions: { globals: globals.node } },
  // These send functions to the page to be run there.
  { files: ["tests/window/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["ui/**/*.ts", "ui/**/*.svelte"],
    extends: [ts.configs.strict, svelte.configs.recommended],
    languageOptions: { globals: globals.browser },
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  { files: ["ui/**/*.svelte", "ui/**/*.svelte.ts"], languageOptions: { parserOptions: { parser: ts.parser } } },
);
