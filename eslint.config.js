import js from '@eslint/js';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import { importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

// A folder of src/ may import only from those after it.
const LAYERS =
  'entry commands cli demo web ui mcp client daemon host backends harnesses store text transport install protocol system'.split(
    ' ',
  );
// The same holds inside the daemon. Above all, mail knows nothing of local agents.
const DAEMON_LAYERS = [
  'api',
  'tasks',
  'machines',
  'changes',
  'launch',
  'unattended',
  'agents',
  'landing',
  'worktrees',
  'environment',
  'mail',
];
const zonesOf = (root, layers) =>
  layers.slice(1).map((layer, index) => ({
    target: `${root}/${layer}`,
    from: layers.slice(0, index + 1).map((above) => `${root}/${above}`),
    message: 'Imports point down the lists in docs/architecture.md.',
  }));
const zones = [...zonesOf('./src', LAYERS), ...zonesOf('./src/daemon', DAEMON_LAYERS)];

const NODE_GLOBALS = [...Object.getOwnPropertyNames(globalThis), '__dirname', 'module', 'require'];

export default defineConfig(
  { ignores: ['dist', '.tools', 'test/fixtures'] },
  js.configs.recommended,
  ts.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] },
  },
  {
    files: ['**/*.{js,cjs,mjs}'],
    languageOptions: { globals: Object.fromEntries(NODE_GLOBALS.map((name) => [name, 'readonly'])) },
    // Plain JavaScript has no annotations, so every parameter is `any`. The other type-aware rules still hold.
    rules: Object.fromEntries(
      ['argument', 'assignment', 'call', 'member-access', 'return'].map((use) => [
        `@typescript-eslint/no-unsafe-${use}`,
        'off',
      ]),
    ),
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  {
    files: ['src/**/*.{ts,mts,tsx}'],
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.mts', '.tsx'],
      'import-x/resolver-next': [createTypeScriptImportResolver()],
    },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'CallExpression[callee.property.name="catch"] > ArrowFunctionExpression > BlockStatement[body.length=0]',
          message: 'No exception vanishes. Report it, or handle the one that you expect.',
        },
      ],
      'import-x/no-restricted-paths': ['error', { zones }],
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
    },
  },
);
