import type { Snapshot } from '../../../git/snapshot';
import { isScript } from '../../../support/file-kinds';
import { addNew } from '../../../support/maps';
import type { Workspace } from '../../../workspace/workspace';
import { EVERYTHING, type Names, outlineOf } from '../outline/outline';
import { parse } from '../parse';
import { ANY_NAME, type Part, partsOf } from './parts';

// How an outline names a re-export inside its file.
const EXPORT = 'export ';

/**
 * The modules that may run changed code. An edit inside a function reaches only the code that
 * names the function, so a module that imports its neighbours through an index file is left out.
 */
export class Reach {
  /** Modules that may run it as they load, or under any of their names. */
  private readonly whole = new Set<string>();
  private readonly locals: Names = new Map();
  private readonly pending: [path: string, locals: string[]][] = [];

  constructor(private readonly workspace: Workspace) {}

  has(path: string): boolean {
    return this.whole.has(path) || !!this.locals.get(path)?.size;
  }

  addWhole(paths: string[]): void {
    for (const path of this.workspace.imports.dependents(paths)) this.whole.add(path);
  }

  addEdit(base: Snapshot, path: string): void {
    const isEdited = ![undefined, this.workspace.snapshot.blobId(path)].includes(base.blobId(path));
    const after = isEdited ? this.partsOf(path) : undefined;
    const edited = after && editedNames(partsOf(parse(base, path)!), after);
    if (!edited?.length) return this.addWhole([path]);
    this.pending.push([path, [...edited, ...exportsAmong(base, path, edited)]]);
    for (let next = this.pending.pop(); next; next = this.pending.pop()) this.spread(...next);
  }

  private partsOf(path: string): Part[] | undefined {
    const { workspace } = this;
    const isPlain = isScript(path) && workspace.isCompilable(path);
    return isPlain ? partsOf(parse(workspace.snapshot, path)!) : undefined;
  }

  private spread(path: string, seeds: string[]): void {
    const fresh = addNew(this.locals, path, seeds);
    if (fresh.length === 0 || this.whole.has(path)) return;
    const parts = this.partsOf(path);
    if (!parts || parts.some(({ uses }) => uses.has(ANY_NAME))) return this.addWhole([path]);
    for (const name of fresh)
      for (const { names, isInert } of parts.filter(({ uses }) => uses.has(name))) {
        if (!isInert) return this.addWhole([path]);
        fresh.push(...addNew(this.locals, path, names));
      }

    const exported = [...fresh, ...exportsAmong(this.workspace.snapshot, path, fresh)]
      .filter((name) => name.startsWith(EXPORT))
      .map((name) => name.slice(EXPORT.length));
    if (exported.length === 0) return;
    for (const { importer, specifier } of this.workspace.imports.to(path))
      if (!this.whole.has(importer)) this.takeIn(importer, specifier, exported);
  }

  private takeIn(importer: string, specifier: string, names: string[]): void {
    const parts = this.partsOf(importer);
    // As in `require` or `import()`, which may take any name.
    if (!parts || parts.some(({ uses }) => uses.has(specifier))) return this.addWhole([importer]);
    const bindings = outlineOf(this.workspace.snapshot, importer).bindings.get(specifier) ?? [];
    const locals = bindings.flatMap(({ imported, exported, local }) => {
      if (exported === EVERYTHING) return names.map((name) => EXPORT + name);
      return imported === EVERYTHING || names.includes(imported) ? [local] : [];
    });
    this.pending.push([importer, locals]);
  }
}

const exportsAmong = (snapshot: Snapshot, path: string, locals: string[]): string[] =>
  [...outlineOf(snapshot, path).exports].flatMap(([name, { local }]) =>
    locals.includes(local) ? [EXPORT + name] : [],
  );

/** Undefined where loading the module may now do something else. */
function editedNames(before: Part[], after: Part[]): string[] | undefined {
  const [old, now] = [before, after].map((parts) => {
    // A constant that moves past code that runs may no longer be there when that code needs it.
    let place = 0;
    return new Map(parts.map((part) => [`${part.isInert ? place : ++place} ${part.text}`, part]));
  }) as [Map<string, Part>, Map<string, Part>];
  const edited = [...old, ...now].filter(([key]) => !old.has(key) || !now.has(key));
  return edited.every(([, { isInert }]) => isInert)
    ? edited.flatMap(([, { names }]) => names)
    : undefined;
}
