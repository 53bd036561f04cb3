import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import english from 'zod/v4/locales/en.js';
import * as z from 'zod/mini';
import { GateError } from '../support/errors';
import { LIMITS } from '../support/limits';
import { didYouMean } from '../support/nearest';

type JsonPath = (string | number)[];

/** Reads JSON as people type it (comments, trailing commas). An error names the line and the fix. */
export function readJson<Schema extends z.ZodMiniType>(
  schema: Schema,
  text: string,
  path: string,
): z.output<Schema> {
  const fail = (offset: number, problem: string): never => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    const place = { path, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
    throw new GateError(`${path}:${place.line}: ${problem}`, place);
  };

  const errors: ParseError[] = [];
  const tooDeep = `this is nested over ${LIMITS.nesting} levels deep. Flatten it.`;
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    fail(0, tooDeep);
  }
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    fail(errors[0].offset, `not valid JSON (${cause}). Correct the syntax there.`);
  }

  const inspect = (node: Node, depth: number): void => {
    if (depth > 2 * LIMITS.nesting) fail(node.offset, tooDeep);
    const keys = new Set<unknown>();
    for (const child of node.children ?? []) {
      const key: unknown = child.type === 'property' ? child.children?.[0]?.value : child;
      // The later one would silently win, and could hide a looser value from a reviewer.
      if (keys.has(key)) fail(child.offset, `"${String(key)}" is given twice. Keep one.`);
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
  if (result.success) return result.data;
  // A misspelt key also shows as a missing one, and the misspelling is the cause.
  const { issues } = result.error;
  const issue =
    issues.find(({ code }) => /^(unrecognized_keys|invalid_key)$/.test(code)) ?? issues[0]!;
  const at = issue.path as JsonPath;
  if (issue.code === 'unrecognized_keys' || issue.code === 'invalid_key') {
    const keyPath = issue.code === 'invalid_key' ? at : [...at, issue.keys[0] ?? ''];
    const suggestion = didYouMean(String(keyPath.at(-1)), knownKeys(schema, keyPath.slice(0, -1)));
    return fail(offsetOf(keyPath), `unknown key "${keyPath.join('.')}".${suggestion}`);
  }
  const name = at.length > 0 ? `"${at.join('.')}"` : 'the file';
  const isPresent = tree && findNodeAtLocation(tree, at);
  const expected = issue.message.replace(/^Invalid (input|option): /, '');
  return fail(
    offsetOf(at),
    isPresent ? `${name} is not valid (${expected}). Correct it.` : `${name} is missing. Add it.`,
  );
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
