import { ts } from 'ts-morph';
import { addNew, append, remember } from '../../../support/maps';
import { digest } from '../../../support/text';
import { boundNames, FLOW, isJavaScript, isTypedef, localNames, nodesIn } from './statements';
import { Surface } from './surface';
import { holdsTags } from './tags';

/** A file's top-level declarations, by local name, and which of them depends on what. */
export class Declarations {
  /** A digest of all that each one's type can depend on. */
  readonly digests = new Map<string, string>();
  /** By a name that is referred to (`a.b` counts as `a` and `.b`), what does so: `Cart.items`, or `Cart` outside any member. */
  readonly holders = new Map<string, Set<string>>();
  private readonly users = new Map<string, string[]>();

  constructor(file: ts.SourceFile) {
    const surfaces = new Map<string, Surface>();
    const hasTags = holdsTags(file);
    const surfaceOf = (name: string): Surface =>
      remember(surfaces, name, () => new Surface(file, hasTags, name === FLOW));
    const inferred = new Set<Surface>();
    for (const statement of file.statements) {
      const isImport =
        ts.isImportEqualsDeclaration(statement) && !ts.isEntityName(statement.moduleReference);
      if (isImport || ts.isImportDeclaration(statement) || ts.isExportDeclaration(statement))
        continue;
      const names = new Set(localNames(statement));
      // A minified script declares thousands of names in one statement, so each gets only its own part.
      if (ts.isVariableStatement(statement))
        for (const variable of statement.declarationList.declarations)
          for (const name of boundNames(variable.name)) {
            names.delete(name);
            surfaceOf(name).addVariable(statement, variable);
            if (isNarrowable(variable)) inferred.add(surfaceOf(name));
          }
      for (const name of names) {
        surfaceOf(name).add(statement);
        if (ts.isVariableStatement(statement)) inferred.add(surfaceOf(name));
      }
    }
    // `if (!port) throw …; export const server = { port };` narrows `port`, and with it `server`.
    const headsOf = (surface?: Surface): string[] =>
      [...(surface?.mentions.keys() ?? [])].map((mention) => mention.split('.')[0]!);
    const narrowed = new Set(headsOf(surfaces.get(FLOW)));
    for (const [name, surface] of surfaces)
      if (inferred.has(surface) && [name, ...headsOf(surface)].some((head) => narrowed.has(head)))
        surface.mention(FLOW);
    if (isJavaScript(file) && /@(typedef|callback)/.test(file.text))
      for (const node of nodesIn(file))
        if (isTypedef(node) && node.name) surfaceOf(node.name.text).add(node.parent);

    for (const [name, { tokens, mentions }] of surfaces) {
      this.digests.set(name, digest(tokens.join(' ')));
      for (const [mention, members] of mentions) {
        const [head = '', tail] = mention.startsWith('import ') ? [mention] : mention.split('.');
        append(this.users, mention, name);
        if (tail !== undefined) append(this.users, `${head}.`, name);
        const holders = [...members].map((member) => (member ? `${name}.${member}` : name));
        for (const word of tail === undefined ? [head] : [head, `.${tail}`])
          addNew(this.holders, word, holders);
      }
    }
  }

  /** The declarations that refer to a local name, or only to these members of it. */
  usersOf(local: string, members?: Iterable<string>): string[] {
    const suffixes = members ? [...members].map((member) => `.${member}`) : ['.'];
    return ['', ...suffixes].flatMap((suffix) => this.users.get(local + suffix) ?? []);
  }
}

const isNarrowable = ({ type, initializer }: ts.VariableDeclaration): boolean =>
  !type &&
  (!initializer || !(ts.isFunctionLike(initializer) || ts.isLiteralExpression(initializer)));
