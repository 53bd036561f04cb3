import { GateError } from '../../support/errors';
import { isModule } from '../../support/file-kinds';
import { listSome } from '../../support/text';
import { Disk } from '../../workspace/disk';
import type { Sides } from '../../workspace/sides';
import type { ApiAnalysis, ApiRequest } from '../api';
import { withFrameworks } from './embedded';
import { keptComparison } from './kept-comparisons';
import { refuseUnreadableSettings, unstagedImports } from './source-problems';

export async function analyse(sides: Sides, request: ApiRequest): Promise<ApiAnalysis> {
  refuseUnreadableSettings(sides);
  try {
    return await withFrameworks(async () => {
      const compared = keptComparison(sides, request);
      const disk = new Disk();
      return {
        ...compared,
        unstagedImports: await unstagedImports(sides, disk, request.ignored),
        onDisk: [...compared.onDisk, disk.answers],
      };
    });
  } catch (error) {
    if (!(error instanceof RangeError) || !/call stack/i.test(error.message)) throw error;
    const paths = sides.files.map(({ path }) => path).filter(isModule);
    throw new GateError(
      `Code in or around ${listSome(paths)} is nested too deeply for the compiler. Break up the deepest expression or type.`,
    );
  }
}
