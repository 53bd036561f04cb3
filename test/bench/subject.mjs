import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { COMMIT } from './measure.mjs';

const SOURCE = /^(?!.*(\.(d|test|spec)\.ts$|(^|\/)(tests?|node_modules)\/))(.*\/)?src\/.*\.ts$/;

/** A throw-away repository to edit and time. */
export class Subject {
  constructor(root) {
    this.root = root;
  }

  /** A library of `count` modules in folders of 100, each importing its neighbour. */
  static generate(root, count) {
    const subject = new Subject(root);
    const compilerOptions = {
      strict: true,
      target: 'ES2022',
      module: 'ESNext',
      moduleResolution: 'Bundler',
      rootDir: 'src',
      outDir: 'dist',
    };
    subject.write('.gitignore', 'node_modules\ncoverage\ndist\n');
    subject.write(
      'package.json',
      JSON.stringify({
        name: 'generated',
        version: '1.0.0',
        type: 'module',
        exports: './dist/index.js',
      }),
    );
    subject.write('tsconfig.json', JSON.stringify({ compilerOptions, include: ['src'] }));
    const exported = Array.from(
      { length: Math.min(count, 100) },
      (_, at) => `export * from './g0/m${at}';\n`,
    );
    subject.write('src/index.ts', exported.join(''));
    for (let at = 0; at < count; at++) {
      const hasNeighbour = at % 10 > 0;
      const lines = [
        hasNeighbour ? `import { step${at - 1} } from './m${at - 1}';` : '',
        `export interface Shape${at} {\n  id: string;\n  size: number;\n}`,
        `export function step${at}(shape: Shape${at}): number {`,
        `  let size = ${hasNeighbour ? `step${at - 1}(shape)` : 'shape.size'};`,
        ...Array.from({ length: 12 }, (_, row) => `  if (size > ${row}) size += ${at + row};`),
        '  return size;\n}\n',
      ];
      subject.write(`src/g${Math.floor(at / 100)}/m${at}.ts`, lines.join('\n'));
    }
    subject.git('init', '--quiet');
    subject.commit();
    return subject;
  }

  /** The original is only read. */
  static clone(original, root) {
    execFileSync('git', ['clone', '--quiet', original, root]);
    const modules = path.resolve(original, 'node_modules');
    if (fs.existsSync(modules))
      fs.symlinkSync(modules, path.join(root, 'node_modules'), 'junction');
    fs.appendFileSync(path.join(root, '.git/info/exclude'), '\nnode_modules\ncoverage\n');
    return new Subject(root);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, encoding: 'utf8', maxBuffer: 1 << 28 });
  }

  commit() {
    this.git('add', '--all');
    this.git(...COMMIT, 'base');
  }

  read(file) {
    return fs.readFileSync(path.join(this.root, file), 'utf8');
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    fs.writeFileSync(path.join(this.root, file), text);
  }

  sources() {
    return this.git('ls-files', '-z')
      .split('\0')
      .filter((file) => SOURCE.test(file));
  }

  /** Makes these edits the only staged ones, with an LCOV report in which every line ran. */
  stage(edits, reportBytes = 0) {
    this.git('reset', '--quiet', '--hard');
    for (const [file, text] of Object.entries(edits)) this.write(file, text);
    this.git('add', '--all');
    const record = (file) =>
      `SF:${file}\n${this.read(file)
        .split('\n')
        .map((_, at) => `DA:${at + 1},1\n`)
        .join('')}end_of_record\n`;
    const report = this.sources().map(record).join('');
    // Joined shards repeat their records.
    this.write(
      'coverage/lcov.info',
      report.repeat(Math.max(1, Math.round(reportBytes / report.length))),
    );
  }

  /** Ways to edit the first exported function of a file that states its return type. */
  editsOf(file) {
    const text = this.read(file);
    const insert = (at, added) => text.slice(0, at) + added + text.slice(at);
    const target = exportsOf(file, text)
      .map((node) =>
        ts.isVariableStatement(node) ? node.declarationList.declarations[0].initializer : node,
      )
      .find(
        (node) =>
          node && ts.isFunctionLike(node) && node.type && node.body && ts.isBlock(node.body),
      );
    if (!target) return undefined;
    return {
      body: (mark = 0) => insert(target.body.getStart() + 1, `\n  console.debug(${mark});`),
      signature: (mark = 0) => insert(target.parameters.pos, `added${mark}: ${mark}, `),
    };
  }

  /** The file with a member added to an exported interface. */
  withMember(file, name) {
    const text = this.read(file);
    const type = exportsOf(file, text).find(
      (node) => ts.isInterfaceDeclaration(node) && (!name || node.name.text === name),
    );
    if (!type) throw new Error(`${file} exports no interface ${name ?? ''}`);
    return `${text.slice(0, type.members.pos)}\n  added?: number;${text.slice(type.members.pos)}`;
  }
}

const exportsOf = (file, text) =>
  ts
    .createSourceFile(file, text, ts.ScriptTarget.Latest, true)
    .statements.filter((node) =>
      node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword),
    );
