/** The lines of one language that run nothing. In another language the same text may be a statement. */
export interface Declarations {
  lines: RegExp[];
  /** Declarations that span lines, and the line that ends each. */
  blocks?: [start: RegExp, end: RegExp][];
}

const BRACKETS = /^[\s()[\]{};,]*$/;
const LABEL = /^[\s}]*(else|finally|try|do|default)[\s:{]*$|^case\b.*(:|->\s*\{?)$/;
const ANNOTATION = /^@[\w.]+(\(.*)?$/;
const END_OF_HEADER = /^\)\s*(->.*)?[:{]$/;
const TYPE_HEADER =
  /^((?!return\b)[a-z]+\s+)*(class|interface|enum|record|struct|trait|impl|module|object)\s+[A-Z_<][^;=]*$/;
// At least a type or modifier, a name, and parameters.
const METHOD_HEADER =
  /^(?!(return|new|throw|else|if|for|while|switch|try|await|yield|case)\b)([\w<>[\],.?]+\s+){1,8}\w+\s*\([^;=]*\)\s*(throws\s[\w\s,.]+)?\{$/;
const BRACES = [BRACKETS, LABEL, ANNOTATION, END_OF_HEADER, TYPE_HEADER];
const IMPORT = /^(import|package)\s+[^\s=(]/;

const LANGUAGES: [files: RegExp, declarations: Declarations][] = [
  [
    /\.pyi?$/,
    {
      lines: [
        BRACKETS,
        ANNOTATION,
        /^(else|finally|try)\s*:$|^case\s.*:$|^import\s|^from\s+\S+\s+import\s/,
        /^((async\s+)?def|class)\s.*:$|^type\s+\w+(\[.*\])?\s*=/,
      ],
      blocks: [
        [/^from\s+\S+\s+import\s*\([^)]*$/, /\)$/],
        [/^((async\s+)?def|class)\s.*[(,]$/, /:$/],
      ],
    },
  ],
  [
    /\.(rb|exs?|lua|jl)$/,
    {
      lines: [
        /^(end|else|begin|ensure|do)?[\s()[\]{};,]*$/,
        /^defp?\s+[\w.?!]+(\([^)]*\))?( do)?$|^(class|module|defmodule)\s+[A-Z<][^;=]*$/,
        /^(local\s+)?function\s+[\w.:]+\([^)]*\)$/,
      ],
    },
  ],
  [
    /\.go$/,
    {
      lines: [BRACKETS, LABEL, IMPORT, END_OF_HEADER, /^func\s.*\{$|^(type|const)\s+\w/],
      blocks: [
        [/^(import|const|type)\s*\($/, /^\)$/],
        [/^type\s+\w+.*\b(struct|interface)\s*\{$/, /^\}$/],
        [/^func\s.*[(,]$/, /\{$/],
      ],
    },
  ],
  [
    /\.rs$/,
    {
      lines: [
        ...BRACES,
        /^#!?\[|^(pub(\(\w+\))?\s+)?((use|mod|type)\s+\w|(async\s+)?fn\b.*[{(,]$)/,
      ],
    },
  ],
  [
    /\.(vue|svelte|astro)$/,
    {
      lines: [...BRACES, IMPORT, /^(export\s+)?(type\s+\w|(async\s+)?function\b.*[{(,]$)/],
    },
  ],
  [
    /\.(java|kt|scala|groovy|cs|php|swift|dart|c|cc|cpp|cxx|h|hpp|m|mm)$/,
    {
      lines: [
        ...BRACES,
        IMPORT,
        METHOD_HEADER,
        /^#include\b|^(using|use|namespace)\s+((static|namespace)\s+)?[\w.:\\]+\s*[;{]?$/,
        /^([a-z]+\s+)*(func|fun|function|def)\s[^=]*[{(,]$/,
      ],
    },
  ],
];

export const declarationsOf = (file: string): Declarations =>
  LANGUAGES.find(([files]) => files.test(file))?.[1] ?? { lines: [BRACKETS] };

const FUNCTION_HEADER =
  /^(?:[a-z]+(?:\(\w+\))?\s+){0,4}(?:defp?|func|fun|fn|function)\s+((?:\([^)]*\)\s*)?[\w.:?!]+)/;

/** The name of the function that a line begins. */
export function functionNameIn(line: string): string | undefined {
  if (line.length > 500) return undefined;
  const isMethod = METHOD_HEADER.test(line.replace(/\)$/, '){'));
  return (FUNCTION_HEADER.exec(line) ?? (isMethod ? /(\w+)\s*\(/.exec(line) : undefined))?.[1];
}
