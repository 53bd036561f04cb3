import * as z from 'zod/mini';

// Strict, since a field that the signature does not cover could say anything.
const rowSchema = z.strictObject({
  schema_version: z.literal(1),
  finding_id: z.string(),
  code: z.string(),
  path: z.optional(z.string()),
  symbol: z.optional(z.string()),
  /** Digests of the uncovered lines that it was signed for. */
  lines: z.optional(z.array(z.string())),
  reason: z.string(),
  signer: z.string().check(z.regex(/^[^\0]+$/)),
  time: z.string(),
  base: z.nullable(z.string()),
  signature: z.string(),
});

/** One line of overrides.jsonl. */
export type OverrideRow = z.output<typeof rowSchema>;

export function parseRow(line: string): OverrideRow | undefined {
  try {
    return rowSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** The bytes that are signed. Changing this would void every stored override. */
export const payloadOf = (row: Omit<OverrideRow, 'signature'>): string =>
  JSON.stringify([
    row.schema_version,
    row.finding_id,
    row.code,
    row.reason,
    row.signer,
    row.time,
    row.base,
    ...((row.path ?? row.symbol ?? row.lines) === undefined
      ? []
      : [row.path, row.symbol, row.lines]),
  ]);
