import { ts } from 'ts-morph';
import { addNew } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import type { Workspace } from '../../../workspace/workspace';
import { isEmbedded } from '../embedded';
import type { Checker } from '../internals';
import { type Names, outlineOf } from '../outline/outline';
import { isAmbientBlock } from '../outline/statements';
import { parse, pathOf, targetName } from '../parse';
import { ambientFiles, neededFiles } from './needed-files';
import { strictOptions } from './options';
import { createProgram, mount, type Mount, type Plan } from './program';

const BASE = '/gatepost/base/';

/** The namespace that holds the base's globals, which would otherwise merge with the target's. */
export const BASE_GLOBALS = '__gatepost_base';
export const BASE_SUFFIX = '?base';

export interface Demand {
  before: Names;
  after: Names;
  /** The file whose tsconfig applies. */
  anchor: string;
  /** Globals that differ between the sides. */
  globals: ReadonlySet<string>;
}

/**
 * Base and target in one program, since types compare only inside one checker. A file that
 * neither changed nor leads to a changed one is mounted once, so its types stay identical.
 */
export class BothSides {
  readonly program: ts.Program;
  readonly checker: Checker;
  readonly plan: Plan;
  private readonly copied: Set<string>;

  /**
   * The base's users of a changed global get the base's version of it. Not so where the repository
   * only adds to another's, like `Window`: its own part alone is no `Window`.
   */
  static of(sides: Sides, demand: Demand, previous?: BothSides): BothSides {
    const both = new BothSides(sides, demand, previous);
    const globals = new Set([...demand.globals].filter((name) => !both.foreignGlobal(name)));
    return globals.size < demand.globals.size
      ? new BothSides(sides, { ...demand, globals }, both)
      : both;
  }

  private constructor(
    readonly sides: Sides,
    { before, after, anchor, globals }: Demand,
    previous?: BothSides,
  ) {
    const { base, target, checkpoint } = sides;
    const config = target.tsconfigs.governing(anchor);
    const load = (side: Workspace, wanted: Names): Names => {
      const all = new Map(wanted);
      for (const path of ambientFiles(side, config, anchor)) addNew(all, path, []);
      return neededFiles(side, all, (path) => sides.differs(path));
    };
    const [oldFiles, newFiles] = [load(base, before), load(target, after)];
    this.copied = filesToCopy(sides, oldFiles, globals);

    const mounts = new Map<string, Mount>();
    const shared = [...oldFiles.keys()].filter((path) => !this.copied.has(path));
    for (const path of [...newFiles.keys(), ...shared].sort())
      mounts.set(targetName(path), mount(target, path, targetName));
    for (const path of [...this.copied].sort()) {
      const text = setApart(base, path, globals);
      mounts.set(BASE + path, { ...mount(base, path, (file) => this.baseName(file)), text });
    }
    // A checker keeps all that it has worked out, so one that holds these very files is used again.
    const holds = ({ plan, copied }: BothSides): boolean =>
      target.tsconfigs.governing(plan.anchor) === config &&
      [...mounts].every(
        ([name, { text }]) => plan.mounts.has(name) && plan.mounts.get(name)!.text === text,
      ) &&
      shared.every((path) => !copied.has(path));
    const same = previous && holds(previous) ? previous : undefined;
    this.copied = same?.copied ?? this.copied;
    this.plan = same?.plan ?? {
      mounts,
      options: strictOptions(target, config, sides.disk),
      side: target,
      disk: sides.disk,
      anchor,
      checkpoint,
    };
    this.program = same?.program ?? createProgram(this.plan);
    checkpoint();
    this.checker = this.program.getTypeChecker() as Checker;
  }

  /** The global of this name, if the language or a dependency declares it. */
  foreignGlobal(name: string): ts.Symbol | undefined {
    const symbol = this.checker.resolveName(name, undefined, ts.SymbolFlags.All, false);
    return symbol?.declarations?.some((node) => pathOf(node) === undefined) ? symbol : undefined;
  }

  baseName(path: string): string {
    return this.copied.has(path) ? BASE + path : targetName(path);
  }

  before(path?: string): ts.SourceFile | undefined {
    return path === undefined ? undefined : this.program.getSourceFile(this.baseName(path));
  }

  after(path?: string): ts.SourceFile | undefined {
    return path === undefined ? undefined : this.program.getSourceFile(targetName(path));
  }
}

function filesToCopy(sides: Sides, imports: Names, globals: ReadonlySet<string>): Set<string> {
  const { base, target } = sides;
  const leadsTo: Names = new Map();
  const copied = new Set<string>();
  for (const [path, files] of imports) {
    for (const file of files) addNew(leadsTo, file, [path]);
    if (sides.differs(path)) copied.add(path);
    if (!base.isCompilable(path)) continue;
    const outline = outlineOf(base.snapshot, path);
    // What a copy adds to another module must not land in the target's.
    addNew(
      leadsTo,
      path,
      outline.augments.flatMap((name) => base.resolve(name, path) ?? []),
    );
    const isRedirected = (name: string): boolean =>
      base.resolve(name, path) !== target.resolve(name, path);
    if (sides.mayResolveApart && [...outline.bindings.keys()].some(isRedirected)) copied.add(path);
    if ([...globals].some((name) => outline.declarations.usersOf(name).length > 0))
      copied.add(path);
  }
  for (const path of copied)
    for (const file of leadsTo.get(path) ?? []) if (imports.has(file)) copied.add(file);
  return copied;
}

/** The base's text of a file, with its globals and declared modules renamed. Lines stay in place. */
function setApart(base: Workspace, path: string, globals: ReadonlySet<string>): string | undefined {
  if (!base.isCompilable(path) || isEmbedded(path)) return undefined;
  const outline = outlineOf(base.snapshot, path);
  if (outline.isJavaScript) return undefined;
  const used = [...globals].filter(
    (name) => outline.declarations.usersOf(name).length > 0 && !outline.declares(name),
  );
  if (outline.globals.length + outline.augments.length + used.length === 0) return undefined;

  const file = parse(base.snapshot, path)!;
  const isModule = ts.isExternalModule(file);
  let { text } = file;
  const insert = (at: number, added: string): void => {
    text = text.slice(0, at) + added + text.slice(at);
  };
  for (const statement of file.statements.toReversed()) {
    if (!ts.isModuleDeclaration(statement) || !isAmbientBlock(statement)) {
      if (isModule) continue;
      insert(statement.end, ' }');
      const modifier = /^declare\s+/.exec(statement.getText())?.[0] ?? '';
      const start = statement.getStart();
      text = text.slice(0, start) + text.slice(start + modifier.length);
      insert(statement.pos, ` declare namespace ${BASE_GLOBALS} { `);
    } else if (ts.isStringLiteral(statement.name)) {
      const isInRepository = isModule && base.resolve(statement.name.text, path) !== undefined;
      if (!isInRepository) insert(statement.name.end - 1, BASE_SUFFIX);
    } else if (statement.body) {
      insert(statement.body.end, ' }');
      insert(statement.body.getStart(), `{ namespace ${BASE_GLOBALS} `);
    }
  }
  const aliases = isModule ? used.map((name) => `import ${name} = ${BASE_GLOBALS}.${name};`) : [];
  return [text, ...aliases].join('\n');
}
