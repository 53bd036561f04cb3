// A Vitest reporter that reports nothing: it is the one place from which the run can be rearranged.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const plan = JSON.parse(fs.readFileSync(beside('request.json'), 'utf8'));

const isInNode = ({ browser, pool }) => !browser?.enabled && /^(vm)?(threads|forks)$/i.test(pool);

export default class Setup {
  onInit(vitest) {
    const configs = (vitest.projects ?? []).map(({ config }) => config);
    for (const config of configs) if (config.typecheck) config.typecheck.enabled = false;
    if (!plan.live) return;
    // The runner lies outside the project, so it is told where the project's own Vitest is.
    const bin = pathToFileURL(fs.realpathSync(process.argv[1]));
    let library;
    try {
      library = pathToFileURL(createRequire(bin).resolve('@vitest/runner'));
    } catch {
      return;
    }
    const runner = beside('vitest-runner.mjs').replaceAll(path.sep, '/');
    for (const config of configs.filter(isInNode)) config.runner ??= runner;

    const order = [];
    vitest.config.sequence.sequencer = class {
      shard = (specs) => specs;

      /** The nearest tests first. Those outside Node cannot switch a mutant on. */
      sort(specs) {
        const about = (spec) => {
          const { config } = spec.project ?? spec[0];
          const file = path.resolve(spec.moduleId ?? spec[1]);
          const name = path.relative(plan.root, file).replaceAll(path.sep, '/').normalize('NFC');
          const nearness = plan.files.indexOf(name) >>> 0;
          return { spec, config, name, nearness, key: `${file} ${config.name ?? ''}` };
        };
        const sorted = specs
          .map(about)
          .filter(({ config }) => isInNode(config))
          .sort((a, b) => a.nearness - b.nearness || (a.key < b.key ? -1 : 1));
        order.push(...sorted.map(({ key }) => key));
        const text = JSON.stringify({ ...plan, order, library, dist: new URL('dist/', bin) });
        fs.writeFileSync(beside('plan.json'), text);
        process.gatepostMutant.state.emit({ order: sorted.map(({ name }) => name) });
        return sorted.map(({ spec }) => spec);
      }
    };
  }
}
