import type { Script } from './script';

// Vue and its tools read `defineEmits<{ (e: 'open'): void }>()` with a type that nests once for each
// event. At about 25 the compiler gives up, slowly, and the component seems to have no events at all.

/** The signatures of `T` as a union. It ends in its own use, which the compiler runs as a loop. */
const SIGNATURES = `
type __VLS_OverloadUnionInner<T, Seen = unknown, Found = never> =
  Seen & T extends (...args: infer A) => infer R
    ? Seen extends T ? Found
    : __VLS_OverloadUnionInner<T, Pick<T, keyof T> & Seen & ((...args: A) => R), Found | ((...args: A) => R)>
    : Found;`;

/** `{ (e: 'open', id: number): void }` as `{ open: [id: number] }`, which Vue reads without nesting. */
const TABLE = `
type __VLS_EventTable<T> = T extends (...args: any[]) => any
  ? { [K in keyof T]: T[K] } & {
      [A in Parameters<__VLS_OverloadUnion<T>> as string extends A[0] ? never : A[0] & string]:
        A extends [unknown, ...infer Values] ? Values : never;
    }
  : T;`;

/** The tools' helper types, with the two above in place of the one that nests. */
export const withEventHelpers = (helpers: string): string =>
  helpers.replace(/type __VLS_OverloadUnionInner<[^;]*;/, SIGNATURES + TABLE);

export function withEventTable(script: Script): Script {
  const found = /^(__typeEmits: \{\} as )(.*__VLS_Emit),$/m.exec(script.text);
  if (!found) return script;
  const text = script.text.replace(found[0], `${found[1]}__VLS_EventTable<${found[2]}>,`);
  const added = text.length - script.text.length;
  return {
    ...script,
    text,
    origin: (offset) =>
      script.origin(offset < found.index ? offset : Math.max(found.index, offset - added)),
  };
}
