import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Each layer may import only those before it. docs/architecture.md gives the reasons.
const LAYERS = [
  ['support'],
  ['findings'],
  ['git'],
  ['policy'],
  ['workspace'],
  ['languages'],
  ['reports'],
  ['sandbox'],
  ['evidence'],
  ['runners'],
  ['mutation', 'proof'],
  ['checks'],
  ['gate'],
  ['render'],
  ['workbench'],
  ['analysis'],
  ['lsp', 'mcp'],
  ['cli'],
];

const forbid = (...patterns) => ({ 'no-restricted-imports': ['error', { patterns }] });
const onlyInGit = { regex: '^simple-git', message: 'Only server/src/git talks to git.' };
const onlyFacts = {
  regex:
    '^(node:child_process|execa)$|/(languages/typescript/|sandbox/|evidence/(signatures|verify-override))',
  allowTypeImports: true,
  message: 'A check turns facts into findings. It starts no process and loads no parser.',
};

const layerRules = LAYERS.flatMap((layers, index) =>
  layers.map((layer) => {
    const above = LAYERS.slice(index)
      .flat()
      .filter((other) => other !== layer);
    const upward = {
      regex: `^(\\.\\./)+(${[...above, 'client'].join('|')})/`,
      message: `${layer}/ may import only the layers below it.`,
    };
    return {
      files: [`server/src/${layer}/**`],
      rules: forbid(
        upward,
        ...(layer === 'git' ? [] : [onlyInGit]),
        ...(layer === 'checks' ? [onlyFacts] : []),
      ),
    };
  }),
);

export default defineConfig(
  { ignores: ['dist', 'coverage', '.vscode-test', 'test-results'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['client/src/**/*.ts', 'server/src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver({ extensions: ['.ts'] })],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
    },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  layerRules,
  {
    files: ['server/src/{cli,lsp,mcp}/**'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['repository', 'comparisons'].map((property) => ({
          property,
          message: 'A front calls the Gate, and does not reach through it.',
        })),
      ],
    },
  },
  {
    files: ['client/src/**'],
    rules: forbid(onlyInGit, {
      regex: 'server/src/(?!protocol$)',
      message: 'The client imports nothing of the server but protocol.ts.',
    }),
  },
);
