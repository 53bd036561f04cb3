import {
  createVueLanguagePlugin,
  forEachEmbeddedCode,
  getDefaultCompilerOptions,
  type VueVirtualCode,
} from '@vue/language-core';
import propsFallback from '@vue/language-core/types/props-fallback.d.ts?raw';
import helpers from '@vue/language-core/types/template-helpers.d.ts?raw';
import reactivity from '@vue/reactivity/dist/reactivity.d.ts?raw';
import runtimeCore from '@vue/runtime-core/dist/runtime-core.d.ts?raw';
import runtimeDom from '@vue/runtime-dom/dist/runtime-dom.d.ts?raw';
import shared from '@vue/shared/dist/shared.d.ts?raw';
import { ts } from 'ts-morph';
import jsxRuntime from '../../../../../node_modules/vue/jsx-runtime/index.d.ts?raw';
import type { Framework, Script } from './script';
import { withEventHelpers, withEventTable } from './vue-events';

const plugin = createVueLanguagePlugin<string>(
  ts as unknown as Parameters<typeof createVueLanguagePlugin>[0],
  {},
  getDefaultCompilerOptions(undefined, 'vue', false, 'gatepost-vue'),
  (path) => path,
);

/** The tools give slots only to a component with `<script setup>`. No offset of their script moves. */
function withSlots(text: string, isTyped: boolean): string {
  const exported = /(export default .*typeof __VLS_)export/;
  if (
    !/^(type|var) __VLS_Slots = .*ReturnType/m.test(text) ||
    /__VLS_WithSlots|__VLS_setup/.test(text)
  )
    return text;
  const type = `typeof __VLS_export & { new (): { $slots: ${isTyped ? '' : 'typeof '}__VLS_Slots } }`;
  const value = isTyped ? `{} as ${type}` : `/** @type {${type}} */ ({})`;
  return `${text.replace(exported, '$1filled')}\nconst __VLS_filled = ${value};\n`;
}

/** The compiler's codes for an end tag that closes nothing, and for one that is missing. */
const UNBALANCED = [23, 24];

/** The tools read past such a tag, and a build does not. */
function tagErrorIn({ vueSfc, ir: { template } }: VueVirtualCode): Script['error'] {
  const found = [
    ...(template?.errors ?? []).map((error) => ({ error, start: template!.startTagEnd })),
    ...(vueSfc?.errors ?? []).map((error) => ({ error, start: 0 })),
  ];
  for (const { error, start } of found)
    if ('code' in error && UNBALANCED.includes(Number(error.code)))
      return { message: error.message, offset: start + (error.loc?.start.offset ?? 0) };
  return undefined;
}

/** The `src` of a style or a template is an import like any other. */
const blockImportsIn = ({ ir }: VueVirtualCode): string =>
  [...ir.styles, ...(ir.template ? [ir.template] : [])]
    .map(({ attrs: { src } }) =>
      typeof src === 'string' ? `\nimport ${JSON.stringify(src)};` : '',
    )
    .join('');

export const framework: Framework = {
  scriptOf(path, source) {
    const context = { getAssociatedScript: () => undefined };
    const file = plugin.createVirtualCode!(
      path,
      'vue',
      ts.ScriptSnapshot.fromString(source),
      context,
    )!;
    const code = [...forEachEmbeddedCode(file)].find(({ id }) => /^script_[jt]sx?$/.test(id))!;
    const text = code.snapshot.getText(0, code.snapshot.getLength());
    const spans = code.mappings.flatMap(
      ({ generatedOffsets, generatedLengths, sourceOffsets, lengths }) =>
        generatedOffsets.map((start, at) => ({
          start,
          end: start + (generatedLengths ?? lengths)[at]!,
          from: sourceOffsets[at]!,
          length: lengths[at]!,
        })),
    );
    plugin.disposeVirtualCode?.(path, file);
    return withEventTable({
      text: withSlots(text, code.id.startsWith('script_ts')) + blockImportsIn(file),
      error: tagErrorIn(file),
      language: code.id.replace('script_', '.'),
      origin(offset) {
        const span =
          spans.find(({ start, end }) => start <= offset && offset < end) ??
          spans.find(({ end }) => end === offset);
        return span && span.from + Math.min(offset - span.start, span.length);
      },
    });
  },
  declarations: {
    'gatepost-vue/template-helpers.d.ts': withEventHelpers(helpers),
    'gatepost-vue/props-fallback.d.ts': propsFallback,
    vue: "export * from '@vue/runtime-dom';",
    csstype:
      'export type Properties<T> = Record<string, any>; export type PropertiesHyphen<T> = {};',
    'vue/jsx-runtime': jsxRuntime,
    '@vue/reactivity': reactivity,
    '@vue/runtime-core': runtimeCore,
    '@vue/runtime-dom': runtimeDom,
    '@vue/shared': shared,
  },
};
