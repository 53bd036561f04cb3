import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
} from 'jsonc-parser';
import english from 'zod/v4/locales/en.js';
import * as z from 'zod/mini';
import { causeOf } from '../support/json';
import { LIMITS } from '../support/limits';
import { didYouMean, nearest } from '../support/nearest';
import { ErrorList } from './errors';

type JsonPath = (string | number)[];

/** Reads JSON as people type it (comments, trailing commas). Each error names its line and the fix. */
export function readJson<Schema extends z.ZodMiniType>(
  schema: Schema,
  text: string,
  path: string,
): z.output<Schema> {
  const problems = new ErrorList(path);
  const note = (offset: number, problem: string): void => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    problems.add(lines.length, problem, (lines.at(-1)?.length ?? 0) + 1);
  };
  /** For an error after which the rest cannot be read. */
  const fail = (offset: number, problem: string): void => {
    note(offset, problem);
    problems.throwIfAny();
  };

  const errors: ParseError[] = [];
  const tooDeep = `this is nested over ${LIMITS.nesting} levels deep. Flatten it.`;
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    fail(0, tooDeep);
  }
  // A missing comma leaves the rest readable. What follows any other slip may be its echo.
  for (const error of errors) {
    const cause = causeOf(error);
    const report = cause === 'comma expected' ? note : fail;
    report(error.offset, `not valid JSON (${cause}). Correct the syntax there.`);
  }

  const inspect = (node: Node, depth: number): void => {
    if (depth > 2 * LIMITS.nesting) fail(node.offset, tooDeep);
    const keys = new Set<unknown>();
    for (const child of node.children ?? []) {
      const key: unknown = child.type === 'property' ? child.children?.[0]?.value : child;
      // The later one would silently win, and could hide a looser value from a reviewer.
      if (keys.has(key)) note(child.offset, `"${String(key)}" is given twice. Keep one.`);
      keys.add(key);
      inspect(child, depth + 1);
    }
  };
  if (tree) inspect(tree, 0);

  const offsetOf = (at: JsonPath): number => {
    const node = tree && findNodeAtLocation(tree, at);
    if (!node) return at.length > 0 ? offsetOf(at.slice(0, -1)) : 0;
    return node.parent?.type === 'property' ? node.parent.offset : node.offset;
  };

  const value: unknown = tree ? getNodeValue(tree) : {};
  const version = (value as { schema_version?: unknown } | null)?.schema_version;
  if (typeof version === 'number' && version > 1)
    fail(
      offsetOf(['schema_version']),
      `schema_version ${version} is newer than this Gatepost reads. Update Gatepost.`,
    );

  const result = z.safeParse(schema, value, { error: english().localeError });
  const issues = result.error?.issues ?? [];
  const meant = new Set<string>();
  for (const issue of issues) {
    const at = issue.path as JsonPath;
    const unknown =
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => [...at, key])
        : issue.code === 'invalid_key'
          ? [at]
          : [];
    for (const keyPath of unknown) {
      const [outer, key] = [keyPath.slice(0, -1), String(keyPath.at(-1))];
      const known = knownKeys(schema, outer);
      meant.add([...outer, nearest(key, known)].join('.'));
      note(offsetOf(keyPath), `unknown key "${keyPath.join('.')}".${didYouMean(key, known)}`);
    }
  }
  for (const { code, path: at, message } of issues) {
    if (code === 'unrecognized_keys' || code === 'invalid_key') continue;
    const name = at.length > 0 ? `"${at.join('.')}"` : 'the file';
    const offset = offsetOf(at as JsonPath);
    const expected = message.replace(/^Invalid (input|option): /, '');
    if (tree && findNodeAtLocation(tree, at as JsonPath))
      note(offset, `${name} is not valid (${expected}). Correct it.`);
    // A misspelt key also shows as a missing one, and the misspelling is the cause.
    else if (!meant.has(at.join('.'))) note(offset, `${name} is missing. Add it.`);
  }
  problems.throwIfAny();
  return result.data!;
}

function knownKeys(schema: z.ZodMiniType, at: JsonPath): string[] {
  type Shape = {
    properties?: Record<string, Shape>;
    items?: Shape;
    propertyNames?: { enum?: string[] };
  };
  const shape = at.reduce<Shape | undefined>(
    (outer, key) => (typeof key === 'number' ? outer?.items : outer?.properties?.[key]),
    z.toJSONSchema(schema, { io: 'input' }) as Shape,
  );
  return shape?.propertyNames?.enum ?? Object.keys(shape?.properties ?? {});
}
