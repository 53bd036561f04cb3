import { expect, test } from 'vitest';
import { Repo } from '../../support/repo';
import {
  brief,
  findingsOf,
  judge,
  judgeEach,
  manifest,
  misjudged,
  PRIVATE,
  PUBLISHED,
  variants,
} from '../../support/fences';

const vue = (script, template = '<p />') =>
  `<script setup lang="ts">\n${script}\n</script>\n\n<template>\n${template}\n</template>\n`;
const options = (attributes, template) =>
  `<script${attributes}>\nexport default { props: { a: String } };\n</script>\n<template>${template}</template>\n`;
const svelte = (script, markup = '<p></p>') =>
  `<script lang="ts">\n${script}\n</script>\n\n${markup}\n`;
const snippet = (type) =>
  svelte(`import type { Snippet } from 'svelte';\nlet { row }: { row: ${type} } = $props();`);
const everyComponent = { 'package.json': manifest({ exports: { './*': './dist/*' } }) };
const places = (findings) =>
  findings.map(({ code, path, line }) => `${code} ${path}:${line}`).sort();

test('the props, events and slots of a Vue component are its signature', async () => {
  const table = {
    breaking: [
      vue('defineSlots<{ default(props: { close: () => «boolean→void» }): unknown }>();'),
      vue('defineProps<{ a: string«→; b: number» }>();'),
      vue('defineProps<{ a: string«; b?: number→» }>();'),
      vue('interface Props { a«?→»: string }\ndefineProps<Props>();'),
      vue("defineProps<{ size: 's'« | 'l'→» }>();"),
      vue('defineProps({ a: «String→Number» });'),
      vue('const props = defineProps<{ a?: 1 }>(); «defineModel<string>();→»'),
      vue('defineEmits<{ «open→show»: [] }>();'),
      vue('defineEmits<{ pick: [id: string«→ | null»] }>();'),
      vue('', '<slot />«<slot name="icon" />→»'),
      vue('const id = 1;', '<slot «:id="id"→» :other="id" />'),
      '<script setup lang="ts" generic="T">defineProps<{ items: T[]«→; first: T» }>();</script>',
      '<script>export default { props: { a: { type: String, required: «false→true» } } };</script>',
      vue('defineProps({ a: «Object→String» });'),
      options('', '<p>«<slot name="hint" />→»</p>'),
      options(' lang="ts"', '<slot «:id="a"→» :other="a" />'),
    ],
    risky: [
      vue('defineProps<{ a?: «unknown→string» }>();'),
      vue('defineProps({ a: Object«→ as () => { id: 1 }», b: Array«→ as () => 1[]» });'),
      vue('defineProps«({ a: Function })→<{ a?: (id: 1) => void }>()»;'),
      vue("defineEmits«(['pick'])→<{ pick: [id: string] }>()»;"),
      options('', '<slot «name="hint"→:name="a"» />'),
      '«<script>export default {};</script><template><slot /></template>→<script>export default { render() { return this.$slots.default(); } };</script>»',
    ],
    compatible: [
      vue('defineSlots<{ default«?→»(): unknown }>();'),
      vue('defineProps<{ a: string«→; b?: number» }>();'),
      vue('«→defineProps<{ b?: number }>();»'),
      vue("defineProps<{ size: 's'«→ | 'l'» }>();"),
      vue('defineEmits<{ open: []«→; close: []» }>();'),
      vue('', '<slot />«→<slot name="icon" />»'),
      vue('defineSlots<{ default(): unknown«→; icon(): unknown» }>();'),
    ],
    nothing: [
      vue('«→defineSlots<{ default?(): any }>();»', '<slot />'),
      options('', '<slot :id="a" />«→<hr>»'),
      vue('defineProps<{ a: string }>(); const «x→y» = 1;', '<p class="«a→b»">{{ a }}</p>'),
      vue(
        '«defineProps<{ a?: string }>()→interface Props { a?: string }\nwithDefaults(defineProps<Props>(), { a: "x" })»;',
      ),
    ],
  };
  expect(await misjudged(table, { extension: 'vue', files: everyComponent })).toEqual([]);
});

test('events that are written as call signatures count, however many there are', async () => {
  const many = Array.from({ length: 50 }, (_, at) => `(e: 'e${at}', id: number): void;`).join('\n');
  const emits = (signatures) => vue(`defineEmits<{ ${signatures} }>();`);
  const table = {
    breaking: [
      emits(`«(e: 'open'): void;→» ${many}`),
      emits(`(e: «'open' | →»'close'): void; ${many}`),
      emits("(e: 'pick', id: string«→ | null»): void"),
      vue("«defineModel<string>();→» defineEmits<{ (e: 'open'): void }>();"),
    ],
    risky: [emits("«(e: 'open'): void;→» <T>(e: 'pick', item: T): void")],
    compatible: [emits("(e: 'open'): void; «→(e: 'close'): void»")],
    nothing: [
      emits("«(e: 'pick', id: string): void→pick: [id: string]»"),
      vue("defineEmits<{ <T>(e: 'pick', item: T): void }>();", '<p class="«a→b»" />'),
    ],
  };
  expect(await misjudged(table, { extension: 'vue', files: everyComponent })).toEqual([]);
});

test("a component's type that names what is not installed is compared as it is written", async () => {
  const imports = "import type { A, B } from 'absent';\nimport type { PropType } from 'vue';\n";
  const inVue = {
    risky: [
      'defineEmits<«A→B»>();',
      'defineEmits<A & { «open→show»: [] }>();',
      'defineProps<«A→B»>();',
      'defineProps<A & { «a→b»?: 1 }>();',
      'type Props = A & { «a→b»?: 1 }; defineProps<Props>();',
      '«defineProps<A>();→»',
      'defineSlots<«A→B»>();',
      'defineProps({ a: Object as PropType<«A→B»> });',
      'defineProps({ a: { type: Object as PropType<A« | string→»>, required: true } });',
    ].map((script) => vue(imports + script)),
    breaking: [vue(`${imports}interface Props extends A { a«?→»: 1 }; defineProps<Props>();`)],
    nothing: [
      vue(`${imports}defineEmits<A>(); defineProps<B & { a: 1 }>();`, '<p class="«a→b»" />'),
    ],
  };
  const inSvelte = {
    risky: [
      'let props: «A→B» = $props();',
      'let props: A & { «a→b»?: 1 } = $props();',
      'type Props = A & { «a→b»?: 1 }; let props: Props = $props();',
    ].map((script) => svelte(imports + script)),
    nothing: [svelte(`${imports}let props: A & { a: 1 } = $props();`, '<p class="«a→b»"></p>')],
  };
  expect(await misjudged(inVue, { extension: 'vue', files: everyComponent })).toEqual([]);
  expect(await misjudged(inSvelte, { extension: 'svelte', files: everyComponent })).toEqual([]);
  const [findings] = await judgeEach([variants(inSvelte.risky[1])], {
    extension: 'svelte',
    files: everyComponent,
  });
  expect(findings).toMatchObject([{ detail: expect.stringMatching(/^`case0` changed/) }]);
});

test('a Vue component that a script defines has the same signature', async () => {
  const defined = (props, more = '') => `import { defineComponent } from 'vue';
    export const props = { ${props} };
    export const C = defineComponent({ props, ${more} });`;
  const table = {
    breaking: [
      defined('a: { type: «[Number, String]→Number» }'),
      defined('a: { type: Number«→, required: true as const» }'),
      defined('a: { type: Number }, «b: String→»'),
      defined('', "emits: ['open'«, 'close'→»]"),
    ],
    risky: [
      defined('a: { type: «Number→[Number, String]» }'),
      `${defined('«→a: { default: 1 }»')} export declare function f(c: InstanceType<typeof C>): void;`,
      defined('a: { type: Number, validator: (a: unknown«→, all: unknown») => true }'),
    ],
    compatible: [
      defined('', "emits: ['open'«→, 'close'»]"),
      `import { defineComponent } from 'vue';
       const Bare = defineComponent({ props: { a: String, «→b: { type: String, default: '' }» } });
       export const C = Bare as typeof Bare & { new (): { $slots: { default(): void } } };`,
    ],
    nothing: [defined('', 'data: () => ({ «a→b»: 1 })')],
  };
  expect(await misjudged(table)).toEqual([]);
});

test("Vue's refs flow as their values do", async () => {
  const module = (text) => `import { defineComponent, type MaybeRefOrGetter, type Ref } from 'vue';
    export const C = defineComponent({}); export declare function ${text};`;
  const table = {
    breaking: [
      module('use(options: { id?: MaybeRefOrGetter<string« | null→»> }): void'),
      module('use(): Ref<string«→ | null»>'),
    ],
    compatible: [
      module('use(options: { id?: MaybeRefOrGetter<string«→ | null»> }): void'),
      module('use(): Ref<string« | null→»>'),
    ],
    risky: [module('use(): Ref<string, string« | null→»>')],
  };
  expect(await misjudged(table)).toEqual([]);
});

test('props, events and slots are the signature of a Svelte component, with runes or without', async () => {
  const table = {
    breaking: [
      snippet("Snippet<[{ icon: 'a' | 'b'«→ | 'c'» }]>"),
      svelte('let { a }: { a: string«→; b: number» } = $props();'),
      svelte('interface Props { a: string«; b?: 1→» }\nlet { a }: Props = $props();'),
      svelte('let { onpick }: { onpick?: (id: string«→ | null») => void } = $props();'),
      svelte('export let a: string; «→export let b: number;»'),
      svelte('export let a: «string→number»;'),
      svelte('let { a = «$bindable(1)→1» }: { a?: number } = $props();'),
      svelte('', '<button «on:click→»></button>'),
      svelte('', '<slot />«<slot name="icon" />→»'),
      '<script lang="ts" generics="T">let { a }: { a: T[]«→; b: T» } = $props();</script>',
      '<script>export let a«= 1→»;</script>',
      '<script lang="ts" generics="T«→ extends string»">let { a }: { a: T } = $props();</script>',
      snippet('Snippet<[«{ a: 1 }→»]>'),
      '«<slot id={1} />→<script>let { children = undefined } = $props();</script>»',
      '<p>«<slot />→»</p>',
      snippet('Snippet<[{ a: 1«→ | null» }]>'),
    ],
    risky: [
      svelte(
        "import type { HTMLAttributes } from 'svelte/elements';\nlet all: HTMLAttributes<HTMLElement> & { «→id?: string» } = $props();",
      ),
      '<script>let { title«→, onclose» } = $props();</script>',
      `«<slot />→${svelte("let { children }: { children?: import('svelte').Snippet } = $props();", '{@render children?.()}')}»`,
      '<script>«→/** @type {string | undefined} */» export let a = undefined;</script>',
      svelte(
        "import { createEventDispatcher } from 'svelte';\nconst send = createEventDispatcher<{ pick: «undefined→Date» }>();",
      ),
    ],
    compatible: [
      svelte('let { a }: { a: string«→; b?: number» } = $props();'),
      svelte('export let a: string; «→export let b = 1;»'),
      svelte('«→export let size = 1;»', '<slot />'),
      svelte('', '<button «→on:click»></button>'),
      snippet('Snippet<[«→{ a: 1 }»]>'),
      snippet('Snippet«→ & Snippet<[1]>»'),
      '<script lang="ts"«→ generics="Row extends { id: 1; b?: 1 }"»>«interface Row { id: 1 }→» let { a }: { a: Row[] } = $props();</script>',
      svelte('', '<slot />«→<slot name="icon" />»'),
    ],
    nothing: [
      svelte(
        'let { a }: { a: string } = $props(); let «x→y» = $state(1);',
        '<p class="«a→b»">{a}</p>',
      ),
      '<script«→ lang="ts"»>export let a = 1;</script>',
      svelte('«export let a: string;→let { a }: { a: string } = $props();»'),
    ],
  };
  expect(await misjudged(table, { extension: 'svelte', files: everyComponent })).toEqual([]);
});

test('a finding names the component and marks the prop, wherever the component is exported', async () => {
  const files = (side) => ({
    'src/Badge.svelte': variants(
      svelte('let { a }: {\n  a: string;\n«→  tone: string;\n»} = $props();'),
    )[side],
    'src/Root.vue': variants(vue('defineProps<{\n  a: 1;\n«  open?: boolean;\n→»  b: 1;\n}>();'))[
      side
    ],
  });
  const index =
    "import Root from './Root.vue';\nexport const Dialog = { Root };\nexport { default as Badge } from './Badge.svelte';";
  expect(await judge({ ...PUBLISHED, 'src/index.ts': index, ...files(0) }, files(1))).toMatchObject(
    [
      {
        detail: '`Badge` has a new required prop, `tone`.',
        symbol: 'Badge.tone',
        path: 'src/Badge.svelte',
        line: 4,
        column: 3,
      },
      {
        detail: 'The prop `open` of `Root` was removed.',
        path: 'src/Root.vue',
        reaches: ['Dialog'],
      },
    ],
  );
});

test('a removed event is marked where it stood', async () => {
  const [before, after] = variants(
    vue(
      "defineEmits<{\n  (e: 'open'): void;\n«  (e: 'drag-end'): void;\n→»  (e: 'close'): void;\n}>();",
    ),
  );
  const files = { ...PUBLISHED, ...everyComponent, 'src/A.vue': before };
  expect(places(await judge(files, { 'src/A.vue': after }))).toEqual([
    'fence.breaking src/A.vue:4',
  ]);
});

test('a new required prop is marked where it stands', async () => {
  const [before, after] = variants('<script>\nexport let a;\n«→export let b;\n»</script>');
  const files = { ...PUBLISHED, ...everyComponent, 'src/A.svelte': before };
  expect(places(await judge(files, { 'src/A.svelte': after }))).toEqual([
    'fence.breaking src/A.svelte:3',
  ]);
});

test('an error in what the Svelte converter adds is no stale caller', async () => {
  const [before, after] = variants(
    svelte('interface $$Slots { default: «any→{ id: 1 }» }', '<slot id={1} />'),
  );
  const user = svelte("import A from './A.svelte';", '<A let:id>{id}</A>');
  const files = { ...PRIVATE, 'src/A.svelte': before, 'src/B.svelte': user };
  const findings = await judge(files, { 'src/A.svelte': after });
  expect(findings.filter(({ code }) => code === 'fence.stale_caller')).toEqual([]);
});

test('stale callers are found in scripts and templates', async () => {
  const script = "import { format } from './money';\nconst text = format(1);";
  const before = {
    ...PRIVATE,
    'src/money.ts': 'export const format = (cents: number): string => `${cents}`;',
    'src/A.vue': vue(script, '<p>{{ text }}</p>\n<p>{{ format(2) }}</p>'),
    'src/B.svelte': svelte(script, '<p>{text}</p>\n<p>{format(2)}</p>'),
  };
  const stale = async (money) =>
    places(
      (await judge(before, { 'src/money.ts': money })).filter(
        ({ code }) => code === 'fence.stale_caller',
      ),
    );
  const at = (...lines) => lines.map((line) => `fence.stale_caller src/${line}`);
  expect(
    await stale('export const format = (cents: number, unit: string): string => unit;'),
  ).toEqual(at('A.vue:3', 'A.vue:8', 'B.svelte:3', 'B.svelte:7'));
  expect(await stale('export const show = (cents: number): string => `${cents}`;')).toEqual(
    at('A.vue:2', 'A.vue:3', 'A.vue:8', 'B.svelte:2', 'B.svelte:3', 'B.svelte:7'),
  );
});

test('a component that gains a required prop leaves the templates that use it behind', async () => {
  const children = (more) => ({
    'src/Child.vue': vue(`defineProps<{ a: string${more} }>();`),
    'src/Child.svelte': svelte(`let { a }: { a: string${more} } = $props();`),
  });
  const parents = {
    'src/Parent.vue': vue("import Child from './Child.vue';", '<Child a="x" />'),
    'src/Parent.svelte': svelte("import Child from './Child.svelte';", '<Child a="x" />'),
  };
  const findings = await judge({ ...PRIVATE, ...parents, ...children('') }, children('; b: 1'));
  expect(places(findings.filter(({ severity }) => severity === 'block'))).toEqual([
    'fence.stale_caller src/Parent.svelte:5',
    'fence.stale_caller src/Parent.vue:6',
  ]);
  for (const { code, detail } of findings)
    if (code === 'fence.stale_caller')
      expect(detail).toMatch(
        /^This no longer compiles, since `Child.\w+` changed: The required prop `b` is missing.$/,
      );
});

test('a component that imports an unstaged file, or cannot be parsed, is reported', async () => {
  const repo = new Repo(PRIVATE)
    .stage({
      'src/A.vue': vue("import Icon from './Icon.vue';"),
      'src/B.svelte': svelte("import Icon from './Icon.svelte';"),
      'src/C.svelte': svelte('', '{#if a}'),
      'src/D.vue': vue('const = 1;'),
      'src/E.vue': '<template>\n<ul>\n<li><b>a</li>\n</ul>\n</template>\n',
      'src/F.vue': '<template><br><img></template>\n<style scoped src="./f.css"></style>\n',
      'src/H.vue': '<template src="./h.html"></template>\n',
      'src/G.vue': '<template lang="pug">\np a <b\n</template>\n',
    })
    .write({ 'src/f.css': '', 'src/Icon.vue': vue(''), 'src/Icon.svelte': svelte('') });
  expect(places(await findingsOf(repo))).toEqual([
    'source.missing_import src/H.vue:1',
    'source.unparsable src/C.svelte:5',
    'source.unparsable src/D.vue:2',
    'source.unparsable src/E.vue:3',
    'source.unstaged_import src/A.vue:2',
    'source.unstaged_import src/B.svelte:2',
    'source.unstaged_import src/F.vue:2',
  ]);
});

test('the built command reads components too', () => {
  const files = (more) => ({
    'src/A.vue': vue(`defineProps<{ a: 1${more} }>();`),
    'src/B.svelte': svelte(`let { a }: { a: 1${more} } = $props();`),
  });
  const repo = new Repo({ ...PUBLISHED, ...everyComponent, ...files('') }).stage(files('; b: 1'));
  const { findings } = JSON.parse(repo.cli(['check', '--format', 'json']).stdout);
  expect(brief(findings.filter(({ code }) => code.startsWith('fence')))).toEqual([
    'breaking default.b',
    'breaking default.b',
  ]);
});

test('the hundreds of attributes that one edit drops are one finding', async () => {
  const [before, after] = variants(
    svelte(
      "import type { HTMLAttributes } from 'svelte/elements';\nlet all: { a: 1 }« & HTMLAttributes<HTMLElement>→» = $props();",
    ),
  );
  const findings = await judge(
    { ...PUBLISHED, ...everyComponent, 'src/C.svelte': before },
    { 'src/C.svelte': after },
  );
  expect(findings).toMatchObject([
    { code: 'fence.breaking', detail: expect.stringMatching(/was removed, like \d{3} others/) },
  ]);
});

test('a prop that now comes from a dependency is still named as a prop', async () => {
  const files = (type) => ({
    'src/types.ts': `import type { HTMLAttributes } from 'svelte/elements';\n${type}`,
  });
  const findings = await judge(
    {
      ...PUBLISHED,
      ...files('export interface Own { id?: number }\nexport interface Props extends Own {}'),
      'src/index.ts': "export { default as Box } from './Box.svelte';",
      'src/Box.svelte': svelte("import type { Props } from './types';\nlet all: Props = $props();"),
    },
    files('export interface Props extends HTMLAttributes<HTMLElement> {}'),
  );
  const breaks = findings.filter(({ code }) => code === 'fence.breaking');
  expect(breaks.map(({ detail }) => detail)).toEqual([expect.stringContaining('`id` of `Box`')]);
});

test("an event's value is called by its label", async () => {
  const [before, after] = variants(vue('defineEmits<{ submit: [value: string«→ | null»] }>();'));
  const [finding] = await judge(
    { ...PUBLISHED, ...everyComponent, 'src/C.vue': before },
    { 'src/C.vue': after },
  );
  expect(finding.detail).toContain('The parameter `value` of `submit`');
});
