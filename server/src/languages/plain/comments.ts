const HASH_LANGUAGES = /\.(py|pyi|rb|sh|bash|zsh|ps1|pl|r|ex|exs|jl|nim|tf)$/i;

const STRINGS = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
// A triple-quoted string that starts its line is a docstring.
const HASH = String.raw`^[ \t]*(?:"""[^]*?"""|'{3}[^]*?'{3})|(?<![$\w{])#.*`;
const SLASH = String.raw`/\*[^]*?\*/|(?<!:)//.*|<!--[^]*?-->`;

/** The text with spaces for its comments, for the languages that Gatepost has no parser for. */
export function blankComments(text: string, file: string): string {
  const comments = file.endsWith('.php')
    ? `#.*|${SLASH}`
    : HASH_LANGUAGES.test(file)
      ? HASH
      : SLASH;
  return text.replace(
    new RegExp(`(${comments})|"""[^]*?"""|${STRINGS}`, 'gm'),
    (match, comment?: string) => (comment ? match.replace(/[^\n]/g, ' ') : match),
  );
}
