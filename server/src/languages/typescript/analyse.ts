import { GateError } from '../../support/errors';
import { isModule } from '../../support/file-kinds';
import { unique } from '../../support/maps';
import { listSome } from '../../support/text';
import type { Sides } from '../../workspace/sides';
import type { ApiAnalysis, ApiRequest } from '../api';
import { withFrameworks } from './embedded';
import { brokenImports } from './broken-imports';
import { compareExports } from './compare-exports';
import { refuseUnreadableSettings, syntaxErrors, withoutUnparsable } from './source-problems';

export async function analyse(sides: Sides, request: ApiRequest): Promise<ApiAnalysis> {
  refuseUnreadableSettings(sides);
  try {
    return await withFrameworks(async () => {
      const readable = withoutUnparsable(sides);
      const disks = [sides.disk, readable.disk, readable.base.disk, readable.target.disk];
      return {
        syntaxErrors: syntaxErrors(sides),
        ...compareExports(readable, request),
        ...(await brokenImports(sides, request.ignored)),
        onDisk: unique(disks).map(({ answers }) => answers),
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
