import { posix } from 'node:path';
import { isComponent, isJsonModule } from '../../../support/file-kinds';
import { strictJsonError } from '../../../support/json';
import type { Framework, Script } from './script';

const LOADERS: Record<string, () => Promise<{ framework: Framework }>> = {
  '.vue': () => import('./vue-tools'),
  '.svelte': () => import('./svelte-tools'),
};
const loaded = new Map<string, Framework>();

class NotLoaded extends Error {
  constructor(readonly extension: string) {
    super(`The tools for ${extension} files are not loaded.`);
  }
}

/** The compiler cannot wait, so work that meets a component starts again once its tools are loaded. */
export async function withFrameworks<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof NotLoaded)) throw error;
    loaded.set(error.extension, (await LOADERS[error.extension]!()).framework);
    return withFrameworks(work);
  }
}

export function frameworkOf(path: string): Framework {
  const extension = posix.extname(path);
  const framework = loaded.get(extension);
  if (!framework) throw new NotLoaded(extension);
  return framework;
}

export const isEmbedded = (path: string): boolean => isComponent(path) || isJsonModule(path);

export function scriptOf(path: string, source: string): Script {
  if (isComponent(path)) return frameworkOf(path).scriptOf(path, source);
  const head = 'const json = ';
  return {
    text: `${head}${source}\nexport = json;`,
    language: '.ts',
    origin: (offset) => Math.min(Math.max(offset - head.length, 0), source.length),
    error: strictJsonError(source),
  };
}
