import {
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
} from 'jsonc-parser';
import { GateError } from '../support/errors';

// jsonc-parser's own `modify` reformats the neighbours of an edit, and drops comments beside it.

export const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
const endOf = ({ offset, length }: Node): number => offset + length;

/** A user's JSON file, with comments. Removing what was added gives the same bytes back. */
export class JsonFile {
  constructor(
    private readonly name: string,
    public text: string,
  ) {
    if (text.trim() === '') this.text += '{\n}\n';
  }

  /** Throws where the file cannot be read, or something on the way there is of another type. */
  at(path: JSONPath, type?: Node['type']): Node | undefined {
    const errors: ParseError[] = [];
    const root = parseTree(this.text.replace(/^\ufeff/, ' '), errors, { allowTrailingComma: true });
    if (!root || errors.length > 0) throw this.fault('is not valid JSON');
    const last = path.at(-1);
    if (last !== undefined)
      this.at(path.slice(0, -1), typeof last === 'string' ? 'object' : 'array');
    const node = findNodeAtLocation(root, path);
    if (node && type && node.type !== type)
      throw this.fault(
        `has no ${type} ${path.length > 0 ? `at "${path.join('.')}"` : 'at its top'}`,
      );
    return node;
  }

  textOf(node: Node): string {
    return this.text.slice(node.offset, endOf(node));
  }

  /** Adds a property, or with -1 as the last key an item, and whatever is missing above it. */
  add(path: JSONPath, value: unknown): void {
    const [above, key] = [path.slice(0, -1), path.at(-1)!];
    const isItem = typeof key === 'number';
    const parent = this.at(above, isItem ? 'array' : 'object');
    if (!parent) return this.add(above, isItem ? [value] : { [key]: value });

    const { text } = this;
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
    const member = `\n${isItem ? '' : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, unit)}`;
    const laidOut = member.replaceAll('\n', lineEndOf(text) + unit.repeat(path.length));
    const place = text.slice(0, endOf(parent) - 1).trimEnd().length;
    const last = parent.children?.at(-1);
    const needsComma = last && this.commaAfter(last) === undefined;
    const comma = last ? endOf(last) : place;
    this.text = [
      text.slice(0, comma),
      needsComma ? ',' : '',
      text.slice(comma, place),
      laidOut,
      last && !needsComma ? ',' : '',
      text.slice(place),
    ].join('');
  }

  /** Removes a property or an item, and the lists and objects above it that this leaves empty. */
  remove(path: JSONPath): void {
    const value = this.at(path)!;
    const node = value.parent?.type === 'property' ? value.parent : value;
    const siblings = node.parent!.children!;
    const previous = siblings[siblings.indexOf(node) - 1];
    const comma = this.commaAfter(node) ?? (previous && this.commaAfter(previous));
    const cut = (from: number, to: number): void =>
      void (this.text = this.text.slice(0, from) + this.text.slice(to));
    const before = this.text.slice(0, node.offset).trimEnd();
    // The line end after a comment stays, unless another follows.
    const isNeeded = /\/\/.*$/.test(before) && !/^,?[ \t]*\r?\n/.test(this.text.slice(endOf(node)));
    if (comma !== undefined && comma > node.offset) cut(comma, comma + 1);
    cut(isNeeded ? node.offset : before.length, endOf(node));
    if (comma !== undefined && comma < node.offset) cut(comma, comma + 1);
    const above = path.slice(0, -1);
    if (above.length > 0 && /^.\s*.$/.test(this.textOf(this.at(above)!))) this.remove(above);
  }

  private commaAfter(node: Node): number | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    return this.text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  }

  private fault(what: string): GateError {
    return new GateError(`${this.name} ${what}, so it was left alone. Correct it first.`);
  }
}
