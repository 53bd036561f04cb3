import { isComponent } from '../../../support/file-kinds';
import { addNew, append, remember } from '../../../support/maps';
import type { Sides } from '../../../workspace/sides';
import { type Binding, EVERYTHING, type Names, type Outline, outlineOf } from '../outline/outline';
import { AMBIENT } from '../outline/statements';
import { dependents, type Edits, exportsAmong, touchesAmbient } from './edits';
import { importsTo, wordFinder } from './importers';

/** How far the edits can reach, followed name by name through the import graph. */
export class Impact {
  /** Exports whose type may differ. */
  readonly exports: Names = new Map();
  /** Global names whose type may differ. */
  readonly globals = new Set<string>();
  /** By file, the affected names that it may use, by the specifier that they come from. */
  readonly uses = new Map<string, { specifier?: string; names: ReadonlySet<string> }[]>();
  private readonly locals: Names = new Map();
  private readonly pending: Names = new Map();
  private readonly importers = new Map<string, Set<string>>();
  private readonly visitedAmbient = new Set<string>();

  constructor(
    private readonly sides: Sides,
    readonly edits: Edits,
  ) {}

  /** Whether the type of a top-level declaration may differ between the sides. */
  affects(path: string, local: string): boolean {
    return [this.edits.locals, this.locals].some((names) => names.get(path)?.has(local));
  }

  /** The files that declare something which is affected. */
  files(): string[] {
    return [...this.locals.keys()];
  }

  /** Whether a file can get at the types of `home`: by a chain of imports, or through a global. */
  mayReach(home: string, path: string): boolean {
    if (this.globals.size + this.visitedAmbient.size + this.edits.ambient.length > 0) return true;
    return remember(this.importers, home, () => {
      const files = new Set([home]);
      for (const file of files)
        for (const { importer } of importsTo(this.sides, file)) files.add(importer);
      return files;
    }).has(path);
  }

  isEdited(path: string, local: string): boolean {
    return this.edits.declarations.get(path)?.has(local) ?? false;
  }

  /** Files whose globals or `declare module` blocks are affected. */
  ambientFiles(): string[] {
    return [...new Set([...this.edits.ambient, ...this.visitedAmbient])];
  }

  /** Follows these exports, and these files' ambient declarations, to all that depends on them. */
  spread(exports: Names, ambient: string[]): void {
    for (const [path, names] of exports) {
      this.addExports(path, names);
      for (const outline of this.outlinesOf(path))
        this.addLocals(
          path,
          [...names].flatMap((name) => outline.exports.get(name)?.local ?? []),
        );
    }
    for (const path of ambient) this.addAmbient(path);
    this.drain(true);
  }

  /** Follows new exports to where they are passed on. No type can depend on them yet. */
  spreadAdded(exports: Names): void {
    for (const [path, names] of exports) this.addExports(path, names);
    this.drain(false);
  }

  private drain(intoTypes: boolean): void {
    // A file that is queued again goes to the end of the map, so this loop sees it.
    for (const [path, names] of this.pending) {
      this.pending.delete(path);
      this.sides.checkpoint();
      const mentionsOne = wordFinder(names);
      const isNameless = names.has(EVERYTHING) || names.has('default');
      for (const { importer, specifier } of importsTo(this.sides, path)) {
        const texts = this.textsOf(importer);
        const mayUse = (text: string): boolean =>
          isNameless || mentionsOne(text) || TAKES_ALL.test(text);
        if (!texts.some(mayUse)) continue;
        append(this.uses, importer, { specifier, names });
        if (isComponent(importer) || texts.some((text) => PASSES_ON.test(text)))
          this.follow(importer, specifier, names, intoTypes);
      }
    }
  }

  private textsOf(path: string): string[] {
    return this.sides.holding(path).map(({ snapshot }) => snapshot.read(path) ?? '');
  }

  private outlinesOf(path: string): Outline[] {
    return this.sides.holding(path).map(({ snapshot }) => outlineOf(snapshot, path));
  }

  private follow(
    importer: string,
    specifier: string,
    names: ReadonlySet<string>,
    intoTypes: boolean,
  ): void {
    const locals: string[] = [];
    for (const outline of this.outlinesOf(importer))
      for (const binding of outline.bindings.get(specifier) ?? []) {
        if (binding.exported === EVERYTHING) this.addExports(importer, names);
        else if (!takesFrom(binding, names)) continue;
        else if (!intoTypes)
          this.addExports(importer, exportsAmong([outline], new Set([binding.local])));
        else if (binding.imported !== EVERYTHING || names.has(EVERYTHING))
          locals.push(binding.local);
        else {
          // Of a namespace, only the affected members count.
          locals.push(...outline.declarations.usersOf(binding.local, names));
          this.addExports(importer, exportsAmong([outline], new Set([binding.local])));
        }
      }
    this.addLocals(importer, locals);
  }

  private addLocals(path: string, names: string[]): void {
    if (names.length === 0) return;
    const outlines = this.outlinesOf(path);
    const added = new Set(addNew(this.locals, path, dependents(outlines, names)));
    if (added.size === 0) return;
    this.addExports(path, exportsAmong(outlines, added));
    if (outlines.some((outline) => touchesAmbient(outline, added))) this.addAmbient(path);
  }

  private addExports(path: string, names: Iterable<string>): void {
    const list = [...names];
    const added = list.length > 0 ? addNew(this.exports, path, list) : [];
    if (added.length > 0) addNew(this.pending, path, added);
  }

  /** No import leads to a global, so its users are found by its name. */
  private addAmbient(path: string): void {
    this.visitedAmbient.add(path);
    const outlines = this.outlinesOf(path);
    const inBlock = this.affects(path, AMBIENT);
    for (const specifier of inBlock ? outlines.flatMap(({ augments }) => augments) : []) {
      const augmented = this.sides.target.resolve(specifier, path);
      if (augmented !== undefined && augmented !== path) this.addExports(augmented, [EVERYTHING]);
    }
    const names = outlines
      .flatMap(({ globals }) => globals)
      .filter((name) => !this.globals.has(name) && (inBlock || this.affects(path, name)));
    if (names.length === 0) return;
    for (const name of names) this.globals.add(name);
    const mentionsOne = wordFinder(new Set(names));
    const scripts = this.sides.target.imports.modules();
    this.sides.target.snapshot.preload(scripts);
    for (const user of scripts.filter((script) => this.textsOf(script).some(mentionsOne))) {
      append(this.uses, user, { names: new Set(names) });
      this.addLocals(user, names);
    }
  }
}

const TAKES_ALL = /\*\s*(as\b|from\b)|\b(require|import)\s*\(/;
const PASSES_ON = /\b(exports?|declare)\b|@typedef/;

export const takesFrom = ({ imported }: Binding, names: ReadonlySet<string>): boolean =>
  imported !== '' && (imported === EVERYTHING || names.has(EVERYTHING) || names.has(imported));
