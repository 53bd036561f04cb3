const SCRIPT = /\.[cm]?[jt]s$|\.[jt]sx$/;
const DECLARATION = /\.d\.([^./]+\.)?[cm]?ts$/;
const NOT_CODE =
  /\.(md|mdx|rst|txt|adoc|json[cl5]?|ya?ml|toml|ini|cfg|conf|env|xml|csv|tsv|lock|lockb|sum|mod|snap|map|log|patch|diff|html?|s?[ac]ss|less|svg|png|jpe?g|gif|webp|avif|ico|pdf|woff2?|[ot]tf|mp[34]|wav|webm|zip|t?gz|jar|wasm|bin|info|lcov|out|properties)$/i;

/** JavaScript or TypeScript, declaration files included. */
export const isScript = (path: string): boolean => SCRIPT.test(path);
export const isComponent = (path: string): boolean => /\.(vue|svelte)$/.test(path);
/** JSON that a script may import, as opposed to the settings of a package. */
export const isJsonModule = (path: string): boolean =>
  path.endsWith('.json') &&
  !/(^|\/)(package(-lock)?|[tj]sconfig[^/]*|\.[^/]*)\.json$|(^|\/)\.(gatepost|vscode|changeset)\//.test(
    path,
  );
/** A file that can import another. */
export const isModule = (path: string): boolean =>
  isScript(path) || isComponent(path) || path.endsWith('.astro');
export const isDeclaration = (path: string): boolean => DECLARATION.test(path);
export const isVendored = (path: string): boolean => /(^|\/)node_modules\//.test(path);
export const isManifest = (path: string): boolean => /(^|\/)package\.json$/.test(path);

/** Whether a file could be program text, in any language. */
export const isCode = (path: string): boolean =>
  /[^/]\.[^./]+$/.test(path) && !NOT_CODE.test(path) && !isVendored(path);
