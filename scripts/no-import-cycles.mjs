import fs from 'node:fs';
import path from 'node:path';

const IMPORT = /^(?:import|export)\b[^;]*?\bfrom '(\.[^']*)';/gm;
const known = new Map();

const resolve = (specifier, importer) => {
  const stem = path.resolve(path.dirname(importer), specifier);
  return [`${stem}.ts`, path.join(stem, 'index.ts')].find((file) => fs.existsSync(file));
};

/** Read from the text, and kept while the file stays: parsing every file again would be slow. */
function importsOf(file) {
  const { mtimeMs } = fs.statSync(file);
  if (known.get(file)?.mtimeMs !== mtimeMs) {
    const matches = [...fs.readFileSync(file, 'utf8').matchAll(IMPORT)];
    known.set(file, { mtimeMs, files: matches.flatMap(([, name]) => resolve(name, file) ?? []) });
  }
  return known.get(file).files;
}

/** For each file that leads to `goal`, the next file on its shortest way there. */
function waysTo(goal) {
  const importers = new Map([[goal, []]]);
  for (const file of importers.keys())
    for (const imported of importsOf(file))
      importers.set(imported, [...(importers.get(imported) ?? []), file]);
  const next = new Map([[goal, undefined]]);
  for (const file of next.keys())
    for (const importer of importers.get(file)) if (!next.has(importer)) next.set(importer, file);
  return next;
}

/** An ESLint rule. Imports of types count too: they tangle a reader just as much. */
export const noImportCycles = {
  meta: { type: 'problem', messages: { cycle: 'This import closes a cycle: {{files}}.' } },
  create(context) {
    const next = waysTo(context.filename);
    const check = ({ source }) => {
      const first = source?.value.startsWith('.') && resolve(source.value, context.filename);
      if (!next.has(first)) return;
      const files = [];
      for (let file = first; file; file = next.get(file)) files.push(path.basename(file));
      context.report({ node: source, messageId: 'cycle', data: { files: files.join(' > ') } });
    };
    return { ImportDeclaration: check, 'ExportNamedDeclaration, ExportAllDeclaration': check };
  },
};
