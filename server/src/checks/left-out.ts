import type { Fact } from '../findings/finding';
import type { Change } from '../git/change';
import { scriptsLeftOut } from '../runners/left-out';
import { isModule } from '../support/file-kinds';
import { unique } from '../support/maps';
import { roleByName } from '../workspace/roles';
import { workspaceOf } from '../workspace/workspace';

/** The further test scripts of the root, and of each package whose source changed. */
export function checkLeftOut({ target, files }: Change, scripts: readonly string[]): Fact[] {
  const { packages } = workspaceOf(target);
  const sources = files.filter(({ path }) => isModule(path) && roleByName(path) === 'source');
  const folders = unique(sources.flatMap(({ path }) => ['', packages.owning(path)?.folder ?? '']));
  return folders.flatMap((folder) =>
    scriptsLeftOut(target, folder, scripts).map((script) => ({
      code: 'tests.left_out',
      detail: `The script \`${script}\`${folder && ` of ${folder}`} runs other tests, and was left out. To include it, run \`gatepost init --suite ${script}\`.`,
      identity: `${folder} ${script}`,
      script,
    })),
  );
}
