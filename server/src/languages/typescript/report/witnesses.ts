import { withoutExtension } from '../../../workspace/paths';
import { targetName } from '../parse';
import type { BothSides } from '../program/both-sides';
import { createProgram } from '../program/program';
import type { Attempt, Draft } from './drafts';

const MOST_WITNESSES = 50;

function textOf({ exposure: { entry, before, isAmbient }, clause, lines }: Attempt): string {
  const name = entry?.owner.name;
  const specifier =
    entry && name ? name + entry.subpath.slice(1) : `./${withoutExtension(before!)}`;
  return [isAmbient ? 'export {};' : `import ${clause} from '${specifier}';`, ...lines].join('\n');
}

/** Gives each finding the first of its attempts that the compiler accepts before and rejects now. */
export function addWitnesses(both: BothSides, drafts: Draft[]): void {
  const mounts = new Map(both.plan.mounts);
  const mount = (text: string, file: string | undefined): string => {
    const path = `witness-${mounts.size}.ts`;
    mounts.set(`/gatepost/${path}`, {
      side: both.sides.target,
      path,
      text,
      link: () => file ?? '/gatepost/nothing.ts',
    });
    return `/gatepost/${path}`;
  };
  const trials = drafts.slice(0, MOST_WITNESSES).map(({ change: { observation }, attempts }) => {
    const byText = new Map(attempts().map((attempt) => [textOf(attempt), attempt.exposure]));
    const files = [...byText].map(([text, { before, after }]) => ({
      text,
      before: mount(text, both.baseName(before!)),
      after: mount(text, after === undefined ? undefined : targetName(after)),
    }));
    return { observation, files };
  });
  if (mounts.size === both.plan.mounts.size) return;

  const program = createProgram({ ...both.plan, mounts });
  const compiles = (name: string): boolean => {
    both.sides.checkpoint();
    const file = program.getSourceFile(name);
    return (
      program.getSyntacticDiagnostics(file).length + program.getSemanticDiagnostics(file).length ===
      0
    );
  };
  for (const { observation, files } of trials) {
    const witness = files.find(({ before, after }) => compiles(before) && !compiles(after))?.text;
    if (witness !== undefined) observation.witness = witness;
  }
}
