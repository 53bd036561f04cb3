import vm from 'node:vm';
import { errorCode } from './errors';

let sandbox: { script: vm.Script; context: vm.Context } | undefined;

/** Undefined if `work` took longer. Only this can stop a regular expression that backtracks. */
export function withinTime<T>(seconds: number, work: () => T): T | undefined {
  const { script, context } = (sandbox ??= {
    script: new vm.Script('work()'),
    context: vm.createContext(),
  });
  try {
    return script.runInContext(Object.assign(context, { work }), { timeout: seconds * 1000 }) as T;
  } catch (error) {
    if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
