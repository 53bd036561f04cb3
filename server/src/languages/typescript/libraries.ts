import { Project } from 'ts-morph';
import { once } from '../../support/once';

// The build replaces this module by one that reads copies without comments from dist/lib.

const host = once(() => new Project({ useInMemoryFileSystem: true }).getModuleResolutionHost());

/** One of the `lib.*.d.ts` files that ts-morph bundles. */
export const readLibrary = (name: string): string | undefined =>
  host().readFile(`/node_modules/typescript/lib/${name}`);
