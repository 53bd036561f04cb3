import type {
  PanelCheck,
  PanelCommand,
  PanelFinding,
  RepositoryState,
} from '../../../server/src/protocol';
import { blocks } from '../situation';

/** A row at the top of the view, with what stands under it. */
export interface Section extends PanelCheck {
  findings: PanelFinding[];
  commands: PanelCommand[];
}

/** A check that has not run is not configured, or has nothing to look at, and is left out. */
export function sectionsOf(repository: RepositoryState): Section[] {
  return repository.checks.flatMap((check): Section[] => {
    const findings = repository.findings.filter((finding) => finding.check === check.name);
    if (check.name === 'commands' && !check.error) return runSections(findings, repository);
    // Every change is held against the policy, so that it passes is no news.
    const isSilent = check.name === 'policy' && check.state === 'passed' && findings.length === 0;
    return check.state === 'not_run' || isSilent ? [] : [{ ...check, findings, commands: [] }];
  });
}

/** To the gate both are commands. To a user the project's tests are not. */
function runSections(all: PanelFinding[], repository: RepositoryState): Section[] {
  const required = repository.commands.filter(
    ({ isRequired, result }) => isRequired && !result?.failures?.length,
  );
  const isAboutRequired = ({ code, detail }: PanelFinding): boolean =>
    !code.startsWith('tests.') &&
    required.some(
      ({ name }) => detail.startsWith(`\`${name}\``) || detail.includes(`command "${name}"`),
    );
  const section = (name: string, title: string, isOfCommands: boolean): Section[] => {
    const findings = all.filter((finding) => isAboutRequired(finding) === isOfCommands);
    const commands = repository.commands.filter(
      (command) => required.includes(command) === isOfCommands,
    );
    if (findings.length + commands.length === 0) return [];
    const hasRun = commands.every(({ result }) => result);
    const isWarned = findings.some(({ severity }) => severity !== 'info');
    const state = findings.some(blocks)
      ? 'blocked'
      : isWarned
        ? 'warned'
        : hasRun
          ? 'passed'
          : 'not_run';
    return [{ name, title, state, findings, commands }];
  };
  return [...section('runs', 'Tests', false), ...section('commands', 'Commands', true)];
}
