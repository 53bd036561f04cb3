import type { Change } from '../git/change';
import type { Comparisons } from '../git/comparisons';
import type { Repository } from '../git/repository';
import type { Policy } from '../policy/policy';
import type { Evidence } from './evidence';
import type { CheckOptions } from './judgement';

/** Everything that one judgement is made from. */
export interface Case {
  repository: Repository;
  comparisons: Comparisons;
  change: Change;
  policy: Policy;
  evidence: Evidence;
  options: CheckOptions;
}
