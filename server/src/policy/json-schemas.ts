import * as z from 'zod/mini';
import { boardSchema, configSchema, contractSchema, stateSchema } from './schemas';

/** For editors' completion, by file name. The build writes them to dist/schemas. */
export function jsonSchemas(): Record<string, object> {
  const schemas = {
    config: configSchema,
    scope: contractSchema,
    tasks: boardSchema,
    state: stateSchema,
  };
  return Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => [
      `${name}.schema.json`,
      {
        ...z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }),
        allowComments: true,
        allowTrailingCommas: true,
      },
    ]),
  );
}
