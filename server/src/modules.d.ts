/** The text of a file, as Vite and scripts/build.mjs give it. */
declare module '*?raw' {
  const text: string;
  export default text;
}

declare module '@bcoe/v8-coverage' {
  import type { Profiler } from 'node:inspector';
  export function mergeScriptCovs(scripts: Profiler.ScriptCoverage[]): Profiler.ScriptCoverage;
}
