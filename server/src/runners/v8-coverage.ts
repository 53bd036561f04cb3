import fs from 'node:fs';
import type { Profiler } from 'node:inspector';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { mergeScriptCovs } from '@bcoe/v8-coverage';
import { parse } from 'acorn';
import convert, { type Options } from 'ast-v8-to-istanbul';
import { isScript, isVendored } from '../support/file-kinds';
import { listFolder, readBytes, readOwnJson, readText } from '../support/files';
import { append } from '../support/maps';
import { decodeText } from '../support/text';
import { pathIn } from './events';

type SourceMap = NonNullable<Options['sourceMap']>;
type Report = Record<string, unknown>;
/** A source map that came apart from its code. */
type Compiled = { code: string; map: SourceMap };

// Vitest and Jest 29 run a module as the body of a function.
const WRAPPERS = [
  /^('use strict';async \([^)]*\)=>\{\{)([^]*)\}\}$/,
  /^(\(\{"Object\.<anonymous>":function\([^)]*\)\{)([^]*)\n\}\}\);$/,
];
// How Istanbul names its counters. Code that merely mentions them is not instrumented.
const INSTRUMENTED = /\bvar gcv ?= ?"__coverage__"/;

/**
 * Turns V8's raw counts into Istanbul reports of the `wanted` files. A file that ran in two builds,
 * as a module and as CommonJS, is in two reports. `unseen` files ran as code that cannot be mapped.
 * `unmapped` are the files that ran and name no other file as their source.
 */
export async function mapV8Coverage(
  folder: string,
  root: string,
  wanted: string[],
): Promise<{ reports: Report[]; unseen: string[]; unmapped: string[] }> {
  const { scripts, texts, maps } = readCounts(folder, root);
  if (!scripts) return { reports: [], unseen: wanted, unmapped: [] };
  const reports: Report[] = [{}];
  const unseen: string[] = [];
  const unmapped: string[] = [];
  for (const [key, counts] of scripts) {
    const [file, length] = JSON.parse(key) as [string, number];
    const place = path.join(root, file);
    const onDisk = readBytes(place)?.toString();
    // Node drops the byte-order mark of a module, and keeps that of CommonJS.
    const executed = [texts.get(key), onDisk, onDisk?.replace(/^\uFEFF/, '')].find(
      (text) => text?.length === length,
    );
    // The runner's own report has what it instrumented.
    if (INSTRUMENTED.test(executed ?? '')) continue;
    const [, wrapper = '', code] = WRAPPERS.map((form) => form.exec(executed ?? '')).find(
      Boolean,
    ) ?? ['', '', executed];
    const map = code === undefined ? undefined : sourceMapOf(code, place, maps.get(file));
    if (!map || map.sources.every((source) => pathIn(root, source ?? '') === file))
      unmapped.push(file);
    const sources = map?.sources.map((source) => pathIn(root, source ?? '')) ?? [file];
    const measured = wanted.filter((one) => one === file || sources.includes(one));
    if (measured.length === 0) continue;

    const isFaithful = map
      ? isCurrent(map, place, (at) => measured.includes(sources[at]!))
      : code !== undefined && keepsLines(code, onDisk);
    const converted = isFaithful ? await toIstanbul(code!, wrapper.length, place, counts, map) : {};
    for (const one of measured) {
      const data = Object.entries(converted).find(([at]) => pathIn(root, at) === one)?.[1];
      if (!data) unseen.push(one);
      else {
        if (reports.every((report) => one in report)) reports.push({});
        reports.find((report) => !(one in report))![one] = data;
      }
    }
  }
  // Output that has no source map hides which source it came from.
  const stemOf = (file: string): string => path.posix.basename(file).replace(/\..*/, '');
  const ran = [...scripts.keys()].map((key) => (JSON.parse(key) as [string])[0]);
  const built = unmapped.filter((file) => /(^|\/)(dist\w*|build|out|lib)\//.test(file)).map(stemOf);
  const isHidden = (file: string): boolean =>
    !isScript(file) || (!ran.includes(file) && built.includes(stemOf(file)));
  return { reports, unseen: [...unseen, ...wanted.filter(isHidden)], unmapped };
}

/** The counts and the executed text of the project's own scripts, by their path and length. */
function readCounts(
  folder: string,
  root: string,
): {
  scripts?: Map<string, Profiler.ScriptCoverage[]>;
  texts: Map<string, string>;
  maps: Map<string, Compiled[]>;
} {
  let scripts: Map<string, Profiler.ScriptCoverage[]> | undefined;
  const texts = new Map<string, string>();
  const maps = new Map<string, Compiled[]>();
  const keyOf = (url: string, length = 0): string | undefined => {
    const file = pathIn(root, url);
    return file && !isVendored(file) ? JSON.stringify([file, length]) : undefined;
  };
  type Written = {
    result?: (Profiler.ScriptCoverage & { length?: number })[];
    texts?: [url: string, text: string][];
    maps?: [url: string, code: string, map: SourceMap][];
  };
  for (const { name } of listFolder(folder)) {
    const written = readOwnJson<Written>(path.join(folder, name), Boolean);
    for (const [url, text] of written?.texts ?? []) texts.set(keyOf(url, text.length) ?? '', text);
    for (const [url, code, map] of written?.maps ?? [])
      append(maps, pathIn(root, url) ?? '', { code, map });
    if (written?.result) scripts ??= new Map();
    for (const script of written?.result ?? []) {
      const key = keyOf(script.url, script.length ?? script.functions[0]?.ranges[0]?.endOffset);
      if (key) append(scripts!, key, script);
    }
  }
  return { scripts, texts, maps };
}

/** With absolute `sources`. */
function sourceMapOf(code: string, place: string, apart: Compiled[] = []): SourceMap | undefined {
  const at = code.lastIndexOf('//# sourceMappingURL=');
  const url = /^.*?=(\S+)/.exec(at < 0 ? '' : code.slice(at))?.[1];
  const given = apart.find((one) => code.includes(one.code.split('\n//# ')[0]!.trimEnd()))?.map;
  if (!url && !given) return undefined;
  try {
    const inline = url?.split(/^data:.*base64,/)[1];
    const base = new URL(inline ? '' : (url ?? ''), pathToFileURL(place));
    const read = (): Buffer => (inline ? Buffer.from(inline, 'base64') : fs.readFileSync(base));
    const map = url ? (JSON.parse(read().toString()) as SourceMap) : given!;
    const prefix = map.sourceRoot ? map.sourceRoot.replace(/\/?$/, '/') : '';
    const sources = map.sources.map((source) =>
      path.isAbsolute(source ?? '')
        ? pathToFileURL(source!).href
        : new URL(prefix + source, base).href,
    );
    return { ...map, sourceRoot: undefined, sources };
  } catch {
    return undefined;
  }
}

/** Output that was built before its source last changed describes other lines. */
function isCurrent(map: SourceMap, place: string, isMeasured: (at: number) => boolean): boolean {
  const modified = (file: string | URL): number =>
    fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return map.sources.every((source, at) => {
    if (!source?.startsWith('file:') || source === pathToFileURL(place).href) return true;
    const [built, now] = [map.sourcesContent?.[at], readText(fileURLToPath(source))];
    const isKnown = typeof built === 'string' && now !== undefined;
    if (isKnown && decodeText(Buffer.from(built)) === now) return true;
    // A bundler's plugin may have rewritten a source, which matters only for that one's own lines.
    return !(isKnown && isMeasured(at)) && modified(new URL(source)) <= modified(place);
  });
}

/** Node strips types by writing spaces over them, and adds a comment at the end. */
function keepsLines(code: string, original = ''): boolean {
  const lengths = (text: string): string =>
    text
      .replace(/^\uFEFF|\/\/# sourceURL=.*\s*$/g, '')
      .trimEnd()
      .split('\n')
      .map(({ length }) => length)
      .join();
  return lengths(code) === lengths(original);
}

// What Vite, esbuild and tsc write for imports and exports. Their source maps put it on real lines.
const GLUE =
  /^(Object\.defineProperty\((__vite_ssr_exports__|exports), |__vite_ssr_exportName__\(|__export\(|0 ?&& ?\(module\.exports|(var|const) __[a-z]\w* ?=)/;

async function toIstanbul(
  code: string,
  wrapperLength: number,
  place: string,
  counts: Profiler.ScriptCoverage[],
  sourceMap?: SourceMap,
): Promise<Report> {
  const coverage = { ...mergeScriptCovs(counts), url: pathToFileURL(place).href };
  const ignoreNode = ({ start }: { start: number }): 'ignore-this-and-nested-nodes' | false =>
    sourceMap !== undefined &&
    GLUE.test(code.slice(start, start + 100)) &&
    'ignore-this-and-nested-nodes';
  for (const sourceType of ['module', 'commonjs'] as const) {
    try {
      const ast = parse(code, { ecmaVersion: 'latest', sourceType });
      return await convert({ code, ast, coverage, sourceMap, wrapperLength, ignoreNode });
    } catch {
      // Sloppy code and a top-level `return` parse only as CommonJS.
    }
  }
  return {};
}
