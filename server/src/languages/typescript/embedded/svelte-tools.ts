import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import { svelte2tsx } from 'svelte2tsx';
import elements from '../../../../../node_modules/svelte/elements.d.ts?raw';
import svelte from '../../../../../node_modules/svelte/types/index.d.ts?raw';
import markup from '../../../../../node_modules/svelte2tsx/svelte-jsx-v4.d.ts?raw';
import shims from '../../../../../node_modules/svelte2tsx/svelte-shims-v4.d.ts?raw';
import { once } from '../../../support/once';
import { lineStartsOf } from '../../../support/text';
import type { Framework, Script } from './script';

const HELPERS =
  '/// <reference types="gatepost-svelte/shims" />\n/// <reference types="gatepost-svelte/markup" />\n';

// As shipped, a component that has a slot and no prop takes `any` for props, which hides its signature.
const WITH_CHILDREN = `type __sveltets_2_PropsWithChildren<Props, Slots> = Slots extends { default: any }
  ? (Props extends Record<string, never> ? {} : Props) & { children?: any }
  : Props;`;

function convert(filename: string, source: string): Script {
  const isTsFile = /<script\s[^>]*\blang=["']?(ts|typescript)\b/.test(source);
  const { code, map } = svelte2tsx(source, {
    filename,
    isTsFile,
    mode: 'ts',
    emitJsDoc: !isTsFile,
  });
  const trace = once(() => new TraceMap(JSON.stringify(map)));
  const [starts, sourceStarts] = [lineStartsOf(code), lineStartsOf(source)];
  const renderEnd = code.lastIndexOf('\nreturn { props:');
  // For untyped props in JavaScript, the converter writes a type that it does not mark as its own.
  const typedef = /@typedef \{(.*?)\} \$\$ComponentProps/.exec(code);
  const isGuessed = (offset: number): boolean =>
    !!typedef &&
    !source.includes(typedef[1]!) &&
    offset >= typedef.index &&
    offset < typedef.index + typedef[0].length;
  return {
    text: HELPERS + code,
    language: isTsFile ? '.ts' : '.js',
    origin(shifted) {
      const offset = shifted - HELPERS.length;
      // The converter marks its own helpers, which may fail to compile by design.
      const isHelper =
        code.lastIndexOf('/*Ωignore_startΩ*/', offset) >
        code.lastIndexOf('/*Ωignore_endΩ*/', offset);
      if (offset < 0 || offset > renderEnd || isHelper || isGuessed(offset)) return undefined;
      const line = starts.findLastIndex((start) => start <= offset);
      const found = originalPositionFor(trace(), {
        line: line + 1,
        column: offset - starts[line]!,
      });
      return found.line === null ? undefined : sourceStarts[found.line - 1]! + found.column;
    },
  };
}

export const framework: Framework = {
  scriptOf(path, source) {
    try {
      // Markup in another language, such as Pug, needs the project's own preprocessor.
      const blank = (text: string): string => text.replace(/./g, ' ');
      return convert(path, source.replace(/<template\s+lang=[^]*<\/template>/, blank));
    } catch (error) {
      const { message, position } = error as { message: string; position?: number[] };
      return {
        text: 'export default {} as any;',
        language: '.ts',
        origin: () => undefined,
        error: { message: message.split('\n')[0]!, offset: position?.[0] ?? 0 },
      };
    }
  },
  declarations: {
    'gatepost-svelte/shims': shims.replace(
      /type __sveltets_2_PropsWithChildren<[^]*?\{\}\);/,
      WITH_CHILDREN,
    ),
    'gatepost-svelte/markup': markup,
    svelte,
    'svelte/elements': elements,
  },
};
