// Run from the repository's root, so that it covers the desktop tests too.
import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const tauriImports = { group: ["@tauri-apps/*"], message: "Only backend.ts speaks to Tauri." };

export default [
  { ignores: ["ui/dist", "ui/src/generated", "**/node_modules", "**/target"] },
  js.configs.recommended,
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  // These hand functions to the page, where they run.
  { files: ["tests/{desktop,bench}/**/*.mjs"], languageOptions: { globals: globals.browser } },
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ["ui/src/**/*.{ts,tsx}"] })),
  {
    files: ["ui/src/**/*.{ts,tsx}"],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
      "no-restricted-imports": ["error", { patterns: [tauriImports] }],
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Text from a model or a command never becomes HTML.",
        },
      ],
    },
  },
  { files: ["ui/src/backend.ts"], rules: { "no-restricted-imports": "off" } },
];
